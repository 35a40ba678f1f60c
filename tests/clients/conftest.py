import re
import shutil

import pytest

from support.drawing import page_of
from support.toolchains import ROOT


@pytest.fixture(scope="session")
def documents(models, tmp_path_factory):
    """A folder with the files that the manual's examples read."""
    folder = tmp_path_factory.mktemp("文 documents")
    shutil.copy(ROOT / "examples/receipt.png", folder)
    first, second = page_of("Breakfast", "café"), page_of("Luncheon")
    first.save(folder / "scan.pdf", save_all=True, append_images=[second], resolution=100)
    return folder


@pytest.fixture(scope="session")
def manual():
    """The code blocks of one language in a page of the manual."""

    def blocks(page, language):
        text = (ROOT / page).read_text(encoding="utf-8")
        return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)

    return blocks
