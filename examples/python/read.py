"""Print each line of each page of the given files, with its confidence and its top left corner.

uv run python examples/python/read.py examples/receipt.png
"""

import sys

from pipeocr_host import OcrError, Pool

failed = False
with Pool() as pool:
    for path in sys.argv[1:]:
        try:
            for page in pool.pages(path):
                for line in page.lines:
                    print(f"{page.page + 1}\t{line.confidence:.2f}\t{line.quad[0]}\t{line.text}")
        except OcrError as error:
            print(f"{path}: {error}", file=sys.stderr)
            failed = True
sys.exit(failed)
