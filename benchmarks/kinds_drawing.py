"""The pages for kinds.py. Each function draws one on a `Sheet`, and gives its right text."""

import re
import string
from functools import cache

import cv2
import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFont

SANS = "Arimo_400Regular DejaVuSans Carlito-Regular OpenSans-Regular"
SERIF = "Tinos_400Regular DejaVuSerif NotoSerif-Regular"
MONO = "DejaVuSansMono Cousine_400Regular JetBrainsMono-Regular"
PROSE = """The ferry leaves the north quay at seven and calls at both islands before noon.
Tickets cost 14.50 for adults, and children under five travel free with a parent.
Bicycles must be booked by telephone, since the lower deck holds only twelve.
In winter the last crossing is often cancelled because of fog or a low tide.
Farmers may send feed and fencing on the freight boat every second Thursday.
The museum on the larger island keeps the logbooks of the old pilots.
Visitors are asked to close all gates and to keep their dogs on a lead.
A new slipway was opened in 2029, after three years of quarrels about its price."""
SENTENCES = {
    "turkish": """Işıklar söndüğünde herkes bahçeye çıktı.|İstasyonun yanındaki fırın pazar günü kapalıdır.
    |Öğretmen sınav sonuçlarını yarın açıklayacak.|ÇİÇEKLERİ KOPARMAYINIZ|İZMİR VE IĞDIR ŞUBELERİ
    |Ilık su ile yıkayıp gölgede kurutunuz.|Başvurular ağustos ayının ilk haftasında alınır.""",
    "greek": """Το πλοίο φεύγει στις επτά το πρωί.|Η βιβλιοθήκη θα μείνει κλειστή τον Αύγουστο.
    |Παρακαλούμε να κρατήσετε την απόδειξη.|Ο καιρός αύριο θα είναι βροχερός και ψυχρός.
    |Τα παιδιά έπαιζαν στην αυλή του σχολείου.|Οι αιτήσεις υποβάλλονται έως την Παρασκευή.""",
    "vietnamese": """Chuyến tàu đầu tiên khởi hành lúc sáu giờ sáng.|Xin vui lòng giữ lại hóa đơn để đổi hàng.
    |Học sinh được nghỉ từ thứ tư đến hết tuần.|Cửa hàng sẽ đóng cửa để sửa chữa.
    |Những người lớn tuổi được giảm một nửa giá vé.|Trời mưa rất to nên đường bị ngập.""",
    "russian": """Поезд отправляется со второго пути в семь утра.|Сохраняйте чек до конца поездки.
    |Библиотека закрыта на ремонт до осени.|Щенок съел всё, что было на столе.
    |ВХОД ТОЛЬКО ПО ПРОПУСКАМ|Заявления принимают с понедельника по пятницу.""",
}
CODE = """def _load_{a}(path, *, {b}_limit=None):
    with open(path, "rb") as {a}_file:
        for _, {b} in enumerate({a}_file):
            if {b}[0] != 35 and not {b}.isspace():
                yield {b}[:-1]

class {A}Store(Base):
    __slots__ = ("_{b}", "max_{a}")

    def __len__(self) -> int | None:
        self.max_{a} += len(self._{b}) * 2
        return f"{{self.max_{a}:>8}}"

if __name__ == "__main__":
    run_all({A}Store().__dict__, **{b}_map)"""
FURIGANA = """学校:がっこう の 前:まえ に 大:おお きな 木:き があります。
毎朝:まいあさ 、 電車:でんしゃ で 会社:かいしゃ へ 行:い きます。
昨日:きのう は 雨:あめ が 降:ふ っていました。
先生:せんせい から 手紙:てがみ が 届:とど いた。
週末:しゅうまつ に 家族:かぞく と 映画:えいが を 見:み ました。"""
WORDS = [word for word in PROSE.split() if word.isalpha() and word.islower() and len(word) > 3]


@cache
def _path(folder, name):
    return next(folder.rglob(f"{name}.[ot]t[fc]"))


class Sheet:
    def __init__(self, random, fonts):
        self.random, self._fonts, self.size = random, fonts, random.randint(20, 32)

    def font(self, names=f"{SANS} {SERIF}", scale=1.0):
        path = _path(self._fonts, self.random.choice(names.split()))
        return ImageFont.truetype(path, round(self.size * scale), layout_engine=ImageFont.Layout.BASIC)

    def start(self, ems, rows, leading=1.5, paper="white", ink="black"):
        self.pitch, self.ink = leading * self.size, ink
        self.image = Image.new("RGB", (round((ems + 3) * self.size), round((rows + 2) * self.pitch)), paper)
        self.draw = ImageDraw.Draw(self.image)

    def at(self, ems, row):
        """A point on the baseline of a row."""
        return (ems + 1.5) * self.size, (row + 1.6) * self.pitch

    def put(self, ems, row, text, font, anchor="ls"):
        """Gives where the text ends."""
        self.draw.text(self.at(ems, row), text, self.ink, font, anchor)
        return ems + font.getlength(text) / self.size

    def lines(self, lines, font, **style):
        self.start(max(map(font.getlength, lines)) / self.size, len(lines), **style)
        for row, line in enumerate(lines):
            self.put(0, row, line, font)
        return "\n".join(lines)

    def table(self, rows, widths, leading):
        font = self.font()
        self.start(sum(widths), len(rows), leading)
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                self.put(sum(widths[:column]), row, cell, font)
        return "\n".join(map(" ".join, rows))

    def prose(self, rows, words=9):
        every = " ".join(self.random.sample(PROSE.splitlines(), 8)).split()
        return [" ".join(every[row * words :][:words]) for row in range(rows)]

    def phrase(self, words):
        return " ".join(self.random.sample(WORDS, words)).capitalize()

    def digits(self, count):
        return "".join(self.random.choices(string.digits, k=count))

    def overprint(self, layer, degrees):
        """Multiplies the page by the middle of `layer`, turned."""
        left, top = (layer.width - self.image.width) // 2, (layer.height - self.image.height) // 2
        turned = layer.rotate(degrees, Image.BICUBIC, fillcolor="white")
        middle = turned.crop((left, top, left + self.image.width, top + self.image.height))
        self.image = ImageChops.multiply(self.image, middle)


def in_language(language):
    sentences = [it.strip() for it in SENTENCES[language].split("|")]
    return lambda sheet: sheet.lines(sheet.random.sample(sentences, 3), sheet.font())


def code(sheet):
    (a, b), sheet.size = sheet.random.sample(WORDS, 2), sheet.random.randint(14, 22)
    paper, ink = sheet.random.choice([("white", "black"), ("#1e1e1e", "#d4d4d4")])
    lines = CODE.format(a=a, b=b, A=a.title()).splitlines()
    return sheet.lines(lines, sheet.font(MONO), leading=1.4, paper=paper, ink=ink)


def checkboxes(sheet):
    random, font, lines = sheet.random, sheet.font(), [sheet.phrase(4)]
    sheet.start(22, 6, random.uniform(1.6, 2))
    sheet.put(0, 0, lines[0], font)
    side, width = sheet.size * random.uniform(0.75, 0.95), random.choice([1, 2])
    marks = {"☐": [(0, 0)], "☑": [(0.2, 0.5), (0.42, 0.25), (0.8, 0.8)]}
    marks["☒"] = [(0.15, 0.15), (0.85, 0.85), (0.5, 0.5), (0.15, 0.85), (0.85, 0.15)]
    for row in range(1, 6):
        (x, y), mark, label = (
            sheet.at(0, row + 0.04),
            random.choice("☐☐☑☒"),
            sheet.phrase(random.randint(1, 3)),
        )
        sheet.draw.rectangle((x, y - side, x + side, y), outline="black", width=width)
        sheet.draw.line(
            [(x + side * across, y - side * up) for across, up in marks[mark]], "black", width + 1
        )
        sheet.put(1.35, row, label, font)
        lines.append(f"{mark} {label}")
    return "\n".join(lines)


def comb_fields(sheet):
    random, font, typed, lines = sheet.random, sheet.font(), sheet.font(f"{MONO} {SANS}", 1.1), []
    sheet.start(26, 4, 2.8)
    pitch, line = random.uniform(1.2, 1.6), random.choice([1, 2])
    values = [random.choice(WORDS).upper(), sheet.digits(10), sheet.digits(6), "K" + sheet.digits(2)]
    for row, value in enumerate(random.sample(values, 4)):
        sheet.put(0, row, label := sheet.phrase(1), font)
        for at, character in enumerate(value.ljust(len(value) + random.choice([0, 0, 2]))):
            corners = sheet.at(8 + at * pitch, row - 0.45), sheet.at(8 + (at + 1) * pitch, row + 0.15)
            sheet.draw.rectangle(corners, outline="black", width=line)
            sheet.put(8 + (at + 0.5) * pitch, row, character, typed, "ms")
        lines.append(f"{label} {value}")
    return "\n".join(lines)


def dot_leaders(sheet):
    random, font, lines = sheet.random, sheet.font(), []
    sheet.start(ems := random.uniform(24, 42), 7, random.uniform(1.25, 1.7))
    dot, page = random.choice([".", ".", ". "]), 1
    for row in range(7):
        title = random.choice(["", f"{row + 1} ", f"{row + 1}.{random.randint(1, 9)} "]) + sheet.phrase(2)
        start = sheet.put(0, row, title, font) + 0.1
        room = (ems - start - 0.2) * sheet.size - font.getlength(str(page))
        sheet.put(start, row, dot * int(room / font.getlength(dot)), font)
        sheet.put(ems, row, str(page), font, "rs")
        lines.append(f"{title} {page}")
        page += random.choice([1, 3, 6, 10, 45])
    return "\n".join(lines)


def superscripts(sheet):
    random, font, lines = sheet.random, sheet.font(), []
    small = font.font_variant(size=round(font.size * 0.62))
    sheet.start(36, 3, 1.6)
    for row in range(3):
        ems, line = 0, ""
        for after in random.sample([f" {random.randint(10, 1999)}", ",", ".", "", " 35 m"], 2):
            words = " " * bool(line) + sheet.phrase(2) + after
            note = random.choice("23") if after.endswith("m") else str(random.randint(1, 19))
            ems = sheet.put(sheet.put(ems, row, words, font), row - 0.23, note, small)
            line += words + note.translate(str.maketrans(string.digits, "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        lines.append(line)
    return "\n".join(lines)


def mrz(sheet):
    random, digits = sheet.random, sheet.digits
    names = "{}<<{}<{}".format(*random.sample(WORDS, 3)).upper()
    number = f"{random.choice('CLPX')}{digits(5)}{random.choice('AKZ')}{digits(3)}"
    second = f"{number}UTO{digits(7)}{random.choice('MF')}{digits(7)}".ljust(42, "<") + digits(2)
    return sheet.lines([f"P<UTO{names}".ljust(44, "<"), second], sheet.font("OCRB"), paper="#eef0e2")


def stamp(sheet):
    random = sheet.random
    text = sheet.lines(sheet.prose(5, 6), sheet.font(), leading=1.7)
    font, word = (
        sheet.font("LiberationSans-Bold", 1.6),
        random.choice(["PAID", "APPROVED", "RECEIVED", "COPY"]),
    )
    layer, colour = Image.new("RGB", (1400, 1400), "white"), random.choice(["#e8505a", "#5a6ee0", "#d03040"])
    half, draw = np.array([font.getlength(word) / 2 + 20, font.size]), ImageDraw.Draw(layer)
    draw.rounded_rectangle([*(700 - half), *(700 + half)], 8, outline=colour, width=4)
    draw.text((700, 700), word, colour, font, "mm")
    sheet.overprint(layer, random.uniform(-25, 25))
    return text


def watermark(sheet):
    random = sheet.random
    text, font = sheet.lines(sheet.prose(8), sheet.font()), sheet.font(SANS, random.uniform(0.9, 1.4))
    words = random.choice(["Draft 2030-11-26", "CONFIDENTIAL", "Internal use only", "Copy 17 of 40"])
    layer, shade = Image.new("RGB", (1600, 1600), "white"), (random.randint(170, 215),) * 3
    for y in range(0, 1600, step := random.randint(90, 160)):
        for x in range(y % (2 * step), 1600, round(font.getlength(words)) + 110):
            ImageDraw.Draw(layer).text((x, y), words, shade, font)
    sheet.overprint(layer, random.choice([20, 30, 45, -25]))
    return text


def digit_grid(sheet):
    rows = [[f"Row {row + 1}", *sheet.digits(16)] for row in range(24)]
    return sheet.table(rows, [6] + [sheet.random.uniform(1.8, 3)] * 16, sheet.random.uniform(1.5, 2))


def lone_letters(sheet):
    random = sheet.random
    groups, grades = (
        random.sample(it, 6) for it in (["A", "B", "O", "O", "AB", "O"], ["II", "III", "IV"] * 2)
    )
    rows = [["2" + sheet.digits(3), *pair] for pair in zip(groups, grades, strict=True)]
    return sheet.table(
        [["Donor", "Type", "Grade"], *rows], [random.uniform(5, 8)] * 3, random.uniform(1.6, 2.2)
    )


def ones_and_zeros(sheet):
    random = sheet.random
    rows = [[sheet.phrase(1), *random.choices("01", k=3)] for _ in range(5)]
    return sheet.table([["Sample", "Wet", "Cold", "Dark"], *rows], [8, 5, 5, 5], random.uniform(1.6, 2.2))


def dark_border(sheet):
    random = sheet.random
    rows = [[sheet.phrase(1), *sheet.digits(2), random.choice(["-", "-", "-3", "5"])] for _ in range(5)]
    text = sheet.table([["Club", "Home", "Away", "Trend"], *rows], [8, 6, 6, 5], random.uniform(1.6, 2.2))
    sheet.draw.rectangle(
        (0, 0, *np.subtract(sheet.image.size, 1)), outline="black", width=random.randint(1, 9)
    )
    return text


def black_photo(sheet):
    random = sheet.random
    noise = np.random.default_rng(random.getrandbits(32)).normal(0, random.uniform(2, 9), (600, 900, 3))
    shades = cv2.GaussianBlur(noise, (0, 0), random.uniform(0.3, 2)) + random.uniform(0, 12)
    sheet.image = Image.fromarray(shades.clip(0, 255).astype(np.uint8))
    return ""


def book_spread(sheet):
    random, lines = sheet.random, sheet.prose(12, 8)
    font = sheet.font(SERIF)
    ems = max(map(font.getlength, lines)) / sheet.size
    sheet.start(2 * ems + 3, 9, 1.4, "#f0ead8")
    for at, line in enumerate(lines):
        sheet.put(at // 6 * (ems + 3), at % 6 + 1, line, font)
    y, x = np.indices(sheet.image.size[::-1], np.float32)
    near = np.exp(-abs(x - x.mean()) / sheet.size / random.uniform(4, 7))
    curled = cv2.remap(np.array(sheet.image), x, y - near * sheet.size * random.uniform(1, 2.2), 1, None, 1)
    sheet.image = Image.fromarray((curled * (1 - 0.55 * near[..., None] ** 3)).astype(np.uint8))
    return "\n".join(lines)


def furigana(sheet):
    sheet.size, lines = sheet.size + 12, []
    font = sheet.font("NotoSansCJK-Regular NotoSerifCJK-Regular ipag")
    small = font.font_variant(size=sheet.size // 2)
    sheet.start(20, 3, leading := sheet.random.uniform(1.8, 2.1))
    for row, sentence in enumerate(sheet.random.sample(FURIGANA.splitlines(), 3)):
        ems, parts = 0, [part.partition(":") for part in sentence.split()]
        for word, _, reading in parts:
            sheet.put(ems + len(word) / 2, row - 1.02 / leading, reading, small, "ms")
            ems = sheet.put(ems, row, word, font)
        lines.append("".join(word for word, *_ in parts))
    return "\n".join(lines)


def vertical(sheet):
    font, sentences = sheet.font("NotoSansCJK-Regular NotoSerifCJK-Regular ipag"), FURIGANA.splitlines()
    columns = [re.sub(r":\S+|[ 、。]", "", it) for it in sheet.random.sample(sentences, 3)]
    sheet.start(6, 15, 1.05)
    for column, text in enumerate(columns):
        for row, character in enumerate(text):
            sheet.put(4 - 1.8 * column, row, character, font)
    return "\n".join(columns)


KINDS = {language: in_language(language) for language in SENTENCES} | {"watermark-tiled": watermark}
for _kind in (code, checkboxes, comb_fields, dot_leaders, superscripts, mrz, stamp):
    KINDS[_kind.__name__.replace("_", "-")] = _kind
for _kind in (
    digit_grid,
    lone_letters,
    ones_and_zeros,
    dark_border,
    black_photo,
    book_spread,
    furigana,
    vertical,
):
    KINDS[_kind.__name__.replace("_", "-")] = _kind
