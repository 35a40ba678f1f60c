"""Random words, numbers and codes."""

import random
import re
import string
import unicodedata
from functools import cache
from itertools import accumulate

import wordfreq

from .alphabet import ACCENTED, CYRILLIC, GREEK, VIETNAMESE


def patterns(table: str) -> list[str]:
    """Those in a table that parts them with two spaces or a new line."""
    return re.split(r"\s{2,}", table.strip())


# Languages with no word list borrow a neighbour's, and respell some of it in their own letters.
_RESPELT = {
    "be": ("ru", "ивущое", "іўўшаэ"),
    "kk": ("ru", "агкноуюхиы", "әғқңөұүһіы"),
    "sr": ("mk", "ѓќѕчж", "ђћзћђ"),
}
# '#' is any digit, '9' is one that is not zero, and 'A' is a capital.
_NUMBERS = patterns(r"""
    #  #  9#  9#  9##  9###  1###  20##  #.#  #.##  #.##  0.##  0.00  9#.##  9#.00  9#.#0  9##.##  #.###
    9,###  9#,###  9,###.##  9.###,##  9#,##  9 ###  9#.###  9#,000  9,###,###  ##/##/####  #/##/##  ##-##-##
    ##.##.20##  20##-##-##  ##:##  ##:##:##  #:## PM  #:##am  (###) ###-####  ###-###-####  +9# ### ####  -#.#
    -9#  +#.##  (9#.#)  9#%  #.#%  9#.##%  $9#.##  $#.##  $9,###  $ 9##  €9#,##  9# €  £9#.##  ¥9##  RM#.##
    RM 9#.#0  #.#.#  #.9#.  ########  #####  00####  #############  AA-####  A#A###A  A####  AAA#####
    (######-A)  [9#]  #)  #.  (#)  No.##  No. 9##  № 9#  § 9#  #x  # x  @#.##  9#mm  9#0ml  #kg  9##G  9#°C
    ±#.#  # ± #  9#–9#  9##-9##  1st  2nd  3rd  #th  #/#  9#×9#  <0.0#  ≥9#  v#.#  *#.##  9#½  A.  A.A.  A/A
    A&A  AA  AAA  AAAA
""")
_TRICKY = re.compile(r"(.)\1|f[il]|^i[lnst]|[ẩẫẳẵặểễổỗửữởỡỉĩủũỷỹíąęșțşğı]")
# What goes around a word.
_PUNCTUATED = patterns(r"""
    %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,  %s.  %s,
    %s.  %s,  %s.  %s:  %s:  %s:  %s:  (%s)  %s-  %s's  %s’s  %s/  %s;  (%s  %s)  (%s)  %s-  %s's  %s’s  %s/
    %s;  (%s  %s)  %s?  %s!  “%s”  "%s"  «%s»  « %s »  „%s“  ‘%s’  '%s'  %s —  %s—  %s –  %s -  %s &  %s :
    %s...  %s…  [%s]  %s).  %s),  %s.”  %s,"  “%s  "%s  %s”,  %s*  %s®  %s™  %s |  %s /  l'%s  d’%s  %s →
    %s >  %s(s)  %s[a]  %s[2]  %s[14]  %s ·  %s #  %s =  %s +  © %s  ¿%s  %s ?  %s ;
""")


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    words = wordfreq.top_n_list(language, *((60_000, "large") if language == "en" else (40_000, "small")))
    words = [unicodedata.normalize("NFC", word) for word in words if "0" not in word]
    if language == "el":  # the list is case-folded
        words = [word[:-1] + "ς" if word.endswith("σ") else word for word in words]
    if language == "de":
        words = [word.replace("oss", "oß").replace("eiss", "eiß").replace("ass", "aß") for word in words]
    # Flatter than real text, so that rare words are seen too.
    return words, list(accumulate((rank + 12) ** -0.87 for rank in range(len(words))))


def word(language: str) -> str:
    if language in _RESPELT:
        source, theirs, ours = _RESPELT[language]
        respelt = str.maketrans(theirs, ours)
        return "".join(c.translate(respelt) if random.random() < 0.4 else c for c in word(source))
    words, weights = _vocabulary(language)
    return random.choices(words, cum_weights=weights)[0]


def name() -> str:
    """Of a person, a place or a product: a word that no list of English would help with."""
    if random.random() < 0.2:
        return (
            filled(random.choice(("A.", "A. A.", "A.A.", "Mr.", "Dr.", "Ms.", "Mc", "O'")))
            + word("en").title()
        )
    text = word(random.choice(("id", "de", "it", "pl", "es", "nl", "sv", "tr", "fr")))
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode() or "x"


def tricky_word(language: str) -> str:
    """Most often one with a doubled letter, a ligature, or marks that are easily confused."""
    candidates = [word(language) for _ in range(6)]
    return next(filter(_TRICKY.search, candidates), candidates[0])


def with_rare_letter(text: str, language: str) -> str:
    letters = {"ru": CYRILLIC, "el": GREEK, "vi": VIETNAMESE}.get(language, ACCENTED)
    at = random.randrange(len(text))
    return text[:at] + random.choice(letters) + text[at + 1 :]


def upper(text: str, language: str) -> str:
    if language == "el":  # capitals drop their accents
        return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).replace("\u0301", "")).upper()
    return (text.replace("i", "İ") if language == "tr" else text).upper()


def punctuated(text: str) -> str:
    return random.choice(_PUNCTUATED) % text


def filled(pattern: str) -> str:
    kinds = {"#": string.digits, "9": string.digits[1:], "A": string.ascii_uppercase}
    return "".join(random.choice(kinds.get(character, character)) for character in pattern)


def number() -> str:
    return filled(random.choice(_NUMBERS))


def identifier() -> str:
    parts = [
        word("en").replace("'", "")[: random.choice((1, 3, 4, 9, 9, 9))] for _ in range(random.randint(1, 3))
    ]
    snake, camel = "_".join(parts), "".join(map(str.capitalize, parts))
    shapes = (
        snake,
        snake.upper(),
        camel,
        parts[0] + camel,
        parts[0],
        "".join(parts),
        f"_{snake}",
        f"__{parts[0]}__",
    )
    return random.choices(
        (*shapes, parts[0] + filled("9#")[: random.randint(1, 2)]), (7, 2, 2, 1, 7, 2, 1, 1, 1)
    )[0]


def address() -> str:
    """A web address, a mail address, a path or a digest."""
    a, b, c = (word("en") for _ in range(3))
    end, kind = (
        random.choice(("com", "org", "net", "de", "io")),
        random.choice(("txt", "html", "conf", "py", "d", "gz")),
    )
    digest = "".join(random.choices("0123456789abcdef", k=random.randint(6, 14)))
    addresses = (
        f"https://{a}.{end}/{b}",
        f"www.{a}{b}.{end}",
        f"{a}.{b}@{c}.{end}",
        f"{a}@{c}.{end}",
        f"{a}-{b}",
    )
    paths = (f"/{a[:3]}/{b}/{c}.{kind}", f"{a}.{kind}", f"C:\\{a.title()}\\{b}", f"~/.{a}/")
    others = (f"--{a}-{b}", f"-{a[0]}", digest, f"0x{digest.upper()}", f"{a}({filled('9')})")
    return random.choice(addresses + paths + others)
