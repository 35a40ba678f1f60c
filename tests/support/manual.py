"""The pages of the manual, so that tests can run their examples."""

import re

from .toolchains import ROOT


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def examples(page, language="sh"):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
