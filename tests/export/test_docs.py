import sys

import pytest

from pipeocr.export import FORMATS
from support.manual import examples, text_of
from support.toolchains import ROOT, run


@pytest.mark.parametrize("code", examples("exports.md", "python"), ids=["export", "writer"])
def test_an_example_reads_the_receipt(models, code):
    assert "Bakery" in run(sys.executable, "-X", "utf8", "-c", code, cwd=ROOT).stdout


def test_every_format_is_listed_with_its_suffix():
    assert all(
        f"| `{name}` | `{format.suffix}` |" in text_of("exports.md") for name, format in FORMATS.items()
    )
