"""What lines say. Each function yields spans for as long as it is asked to."""

import random
import string
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from . import words
from .alphabet import BOXES, SIGNS
from .rare import SYMBOLS, UNLISTED_SYMBOLS

Look = Literal[
    "plain", "bold", "italic", "code", "raised", "ordinal", "lowered", "small capitals", "turned left", "turned right",
    "leader", "blank", "gap", "comb",
]  # fmt: skip


class Span(NamedTuple):
    text: str
    look: Look = "plain"


Spans = Iterator[Span]
SPACE = Span(" ")

# '@' is an identifier, and '9' a number.
_CODE = words.patterns(r"""
    @ = @  @.@(@, @)  def @(self, @=9):  self.@  @[9]  @[-1]  @['@']  "@"  '@'  if @ == 9:  @ != @  @ >= 9
    @ <= @  for @ in @:  for _ in  return @  @ += 1  @(*@, **@)  {@: @}  @();  @->@  @::@  <@>  </@>  `@`  ```
    $@  ${@}  @ && @  >>> @  # @  // @  /* @ */  @ = []  @ = {}  @()  f"{@!r}"  @ % 9  @\n  ^@$  ~@  [@]
    [--@=<@>]  @, @  (@)  @;  });  } else {  {  }  )  =>  $ @  @:  *@  &@  @ * @  @ / 9  @ - @  %s  ...  @="@"
    @?  @ | @  @|@  @ || @  [@ | @]
""")
_CELLS = (
    *"OOO000oIIIl1-–—?*+xX%&/=#$•✓", *string.ascii_letters, *string.digits * 3,
    *words.patterns("I  II  II  III  III  IV  VI  VII  IX  XI  i  ii  iii  iv  vi  (i)  (a)  (b)  a)"),
    *words.patterns("N/A  n/a  n.a.  --  Yes  No  OK  ID  Il  Ill  All  10  11  00  01"),
)  # fmt: skip
_FORM_WORDS = words.patterns("""
    total  subtotal  cash  change  tax  gst  vat  qty  amount  price  item  date  time  invoice  receipt  no  tel
    fax  name  address  to  from  cc  re  subject  phone  code  number  discount  rounding  card  incl  excl  pcs
    unit  description  signature  page  dept  inc  ltd  co
""")


def prose(language: str, *, rare: float = 0.0) -> Spans:
    case = random.choices(("lower", "upper", "title"), (76, 15, 9))[0]
    look: Look = "small capitals" if language == "en" and random.random() < 0.05 else "plain"
    is_marked_up, is_first = random.random() < 0.3, random.random() < 0.35
    while True:
        luck, own = random.random(), "en" if random.random() < 0.08 else language
        text = words.tricky_word(own) if random.random() < 0.22 else words.word(own)
        if random.random() < rare:
            text = words.with_rare_letter(text, own)
        if case == "upper" or random.random() < 0.025:
            text = words.upper(text, own)
        elif case == "title" or is_first or random.random() < (0.22 if text[0] == "i" else 0.09):
            text = words.upper(text[0], own if own == "tr" else "") + text[1:]
        if luck < 0.07:
            text = words.number() if luck < 0.04 else words.address() if luck < 0.055 else words.identifier()
        marked = words.punctuated(text) if random.random() < 0.2 else text
        if marked == text and random.random() < 0.03:  # the first half of a compound
            marked += "-"
        if is_marked_up and random.random() < 0.3:
            style: Look = random.choice(("bold", "italic", "code", "code"))
            before, _, after = marked.partition(text)
            if style == "code":
                text = random.choice(
                    (words.word("en"), words.identifier(), words.identifier() + "()", words.address())
                )
            yield from (Span(before), Span(text, style), Span(after))
        else:
            yield Span(marked, look)
        is_first = marked[-1] in ".?!"
        is_run_on = (
            marked[-1] in ",.:;" and random.random() < 0.04
        )  # as people type, and as Chinese documents are set
        if (marked[-1] not in "-/—" or marked[-2:-1] == " ") and not is_run_on:
            yield SPACE


def korean() -> Spans:
    """The word list holds stems and endings apart, and Latin words take endings too."""
    for span in prose("ko"):
        if span != SPACE and span.text[-1:].isalnum() and random.random() < 0.55:
            rare = chr(random.randint(0xAC00, 0xD7A3))
            yield span
            yield Span(rare if random.random() < 0.05 else words.word("ko"))
        else:
            yield span


def form() -> Spans:
    """Receipts, forms and table rows: labels, numbers, wide gaps and blanks to fill in."""
    case = random.choice((str.upper, str.upper, str.capitalize, str))
    while True:
        luck = random.random()
        if luck < 0.42:
            yield Span(words.number())
        else:
            text = (
                random.choice(_FORM_WORDS)
                if luck < 0.56
                else words.word(random.choice(("en",) * 6 + ("id",)))
            )
            if random.random() < 0.15:  # tills shorten words
                text = text[0] + "".join(letter for letter in text[1:] if letter not in "aeiou")
            elif random.random() < 0.15:
                text = words.name()
            yield Span(
                case(text) + random.choice(("",) * 12 + (":", ":", ":", " :", ".", ",", ".:", " #", " (%)"))
            )
        yield random.choices((SPACE, Span(" ", "gap"), Span(" ", "blank"), Span("")), (80, 13, 4, 1))[0]


def numbers() -> Spans:
    while True:
        yield from (Span(words.number()), random.choice((SPACE, Span(" ", "gap"))))


def cells() -> Spans:
    while True:
        yield from (Span(random.choice(_CELLS)), Span(" ", "gap"))


def code() -> Spans:
    while True:
        parts: dict[str, Callable[[], str]] = {
            "@": words.identifier,
            "9": lambda: str(random.randint(0, 10 ** random.randint(0, 3))),
        }
        yield Span("".join(parts[c]() if c in parts else c for c in random.choice(_CODE)))
        yield Span(" " + words.address() + " ") if random.random() < 0.15 else SPACE


def manual() -> Spans:
    """Prose with code in it, whose wide commas and brackets are not spaces."""
    fragments = (span.text for span in code() if span != SPACE)

    def inline() -> list[Span]:
        before, after = random.choice((("", ""), ("", ""), ("", ","), ("", "."), ("", ":"), ("(", ")")))
        return [SPACE, Span(before), Span(next(fragments).strip(), "code"), Span(after), SPACE]

    return _interrupted(inline, leading=random.random() < 0.15)


def jumble() -> Spans:
    """No language helps here, so shapes must be told apart."""
    letters = random.choice(
        (
            string.ascii_letters + string.digits,
            string.ascii_uppercase + string.digits,
            string.printable[:94] + SIGNS,
        )
    )
    while True:
        yield from (Span("".join(random.choices(letters, k=random.randint(1, 7)))), SPACE)


def _interrupted(extra: Callable[[], list[Span]], *, leading: bool = False) -> Spans:
    """Prose, with `extra` in place of some of its spaces."""
    if leading:
        yield from extra()[1:]
    for span in prose(random.choice(("en",) * 6 + ("de", "ru", "fr"))):
        yield from extra() if span == SPACE and random.random() < (0.12 if leading else 0.45) else [span]


def tick_boxes() -> Spans:
    return _interrupted(lambda: [Span(" ", "gap"), Span(random.choice(BOXES + "☐")), SPACE], leading=True)


def bullets() -> Spans:
    return _interrupted(
        lambda: [SPACE, Span(random.choice("•••••●▪■◦-–*✓→")), random.choice((SPACE, Span(" ", "gap")))],
        leading=True,
    )


def symbols() -> Spans:
    return _interrupted(
        lambda: [SPACE, Span(random.choice(SYMBOLS * 2 + UNLISTED_SYMBOLS)), SPACE],
        leading=random.random() < 0.5,
    )


def superscripts() -> Spans:
    def raised() -> list[Span]:
        if (luck := random.random()) < 0.1:
            return [Span(words.filled(" 9")), Span(random.choice(("th", "st", "nd", "rd")), "ordinal"), SPACE]
        if luck < 0.25:
            below = Span(random.choice("0122234ijnx"), "lowered")
            return [
                Span(words.filled(random.choice((" A", " AA", " x")))),
                below,
                Span(random.choice(("O ", " ", ", "))),
            ]
        base = random.choice(("", "", "", ".", ",", " m", " cm", " 10", " x", words.filled(" 9##")))
        return [
            Span(base),
            Span(words.filled(random.choice(("9", "9", "9#"))), "raised"),
            Span(random.choice(("", "", "", ",", "."))),
            SPACE,
        ]

    return _interrupted(raised)


def leaders() -> Spans:
    def page() -> list[Span]:
        text = random.choice(
            (
                words.filled("9"),
                words.filled("9#"),
                words.filled("9##"),
                words.number(),
                random.choice(("iii", "iv", "ix")),
            )
        )
        return [Span(" ", "leader"), Span(text), SPACE]

    return _interrupted(page, leading=random.random() < 0.15)


def comb() -> Spans:
    while True:
        if random.random() < 0.4:
            yield from (Span(words.word("en").capitalize()), Span(" ", "gap"))
        text = random.choice(
            (words.word("en").upper(), words.filled("#" * random.randint(2, 10)), words.filled("AA###A"))
        )
        yield Span(text + " " * random.choice((0, 0, 1, 2, 3)), "comb")
        yield Span(" ", "gap")


def passport() -> Spans:
    while True:
        text = random.choice(
            (
                words.word("en").upper(),
                words.filled("A#######"),
                words.filled("#AAA#######A"),
                words.filled("##"),
            )
        )
        if random.random() < 0.5:  # letters among the digits that they resemble
            text = "".join(random.choice("OO0ZI1SB2") if random.random() < 0.25 else c for c in text)
        yield Span(text + "<" * random.choice((0, 0, 1, 1, 2, 2, random.randint(3, 16))))
