import re
import sys

import pytest

from pipeocr.export import FORMATS
from support.toolchains import ROOT, run

PAGE = (ROOT / "docs/exports.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL), ids=["export", "writer"]
)
def test_an_example_reads_the_receipt(models, code):
    assert "Bakery" in run(sys.executable, "-X", "utf8", "-c", code, cwd=ROOT).stdout


def test_every_format_is_listed_with_its_suffix():
    assert all(f"| `{name}` | `{format.suffix}` |" in PAGE for name, format in FORMATS.items())
