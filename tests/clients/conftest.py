import shutil

import pytest

from support.drawing import page_of
from support.toolchains import ROOT


@pytest.fixture(scope="session")
def documents(models, tmp_path_factory):
    """A folder with the files that the manual's examples read."""
    folder = tmp_path_factory.mktemp("文 documents")
    (folder / "examples").mkdir()
    for place in (folder, folder / "examples"):
        shutil.copy(ROOT / "examples/receipt.png", place)
    first, second = page_of("Breakfast", "café"), page_of("Luncheon")
    first.save(folder / "scan.pdf", save_all=True, append_images=[second], resolution=100)
    return folder
