import re
import shutil
import sys

import pytest

from support.drawing import page_of
from support.manual import examples
from support.toolchains import ROOT, need, run

WORKER = (sys.executable, ROOT / "worker" / "ocr_worker.py")
EXAMPLES = {
    "python": (sys.executable, ROOT / "examples/python/read.py"),
    "shell": ("sh", ROOT / "examples/shell/read.sh", *WORKER),
    "java": ("java", ROOT / "examples/java/Read.java", *WORKER),
}


@pytest.mark.parametrize("language", EXAMPLES)
def test_an_example_reads_images_and_reports_a_bad_one(models, tmp_path, language):
    if language == "shell":
        need("jq")
    page_of("Café 4.50").save(tmp_path / 'a "b".png')
    page_of("Total 15.65").save(tmp_path / "c.jpg")
    (tmp_path / "bad.png").write_text("not an image")
    run(*EXAMPLES[language], "c.jpg", cwd=tmp_path)
    done = run(*EXAMPLES[language], 'a "b".png', "c.jpg", "bad.png", cwd=tmp_path, status=1)
    assert re.search("Café.*15.65", done.stdout, re.DOTALL)
    assert "invalid_image" in done.stderr


def test_the_python_pages_examples_run(models, tmp_path):
    shutil.copy(ROOT / "examples" / "receipt.png", tmp_path)
    page_of("First page").save(tmp_path / "scan.pdf", save_all=True, append_images=[page_of("Second page")])
    printed = run(sys.executable, "-c", "\n".join(examples("python.md", "python")), cwd=tmp_path).stdout
    assert "Total 15.65" in printed and "Second page" in printed
    assert (tmp_path / "searchable.pdf").read_bytes().startswith(b"%PDF")
