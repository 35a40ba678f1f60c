"""ALTO 4, measured in pixels."""

from itertools import product

from pipeocr_protocol import Block, Line, Quad, Result

from .characters import xml_text
from .shapes import bounds, slope, words_of
from .writer import Writer

HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
 xsi:schemaLocation="http://www.loc.gov/standards/alto/ns-v4#
                     http://www.loc.gov/standards/alto/v4/alto-4-2.xsd">
 <Description>
  <MeasurementUnit>pixel</MeasurementUnit>
  <Processing ID="processing">
   <processingSoftware><softwareName>pipeocr</softwareName></processingSoftware>
  </Processing>
 </Description>
"""
# A file declares its tags before its pages, so it declares them all.
ROLES = "paragraph", "code", "caption", "footnote", "page_header", "page_footer", "table", "ruby"
RANKED = "heading", "list_item"
DEEPEST = 6


class AltoWriter(Writer):
    def head(self) -> bytes:
        tags = [f'ID="{role}" LABEL="{role}"' for role in ROLES]
        for role, level in product(RANKED, range(1, DEEPEST + 1)):
            tags.append(f'ID="{role}_{level}" LABEL="{role}" DESCRIPTION="level {level}"')
        declared = "".join(f"  <StructureTag {tag}/>\n" for tag in tags)
        return HEAD + f" <Tags>\n{declared} </Tags>\n <Layout>\n".encode()

    def tail(self) -> bytes:
        return b" </Layout>\n</alto>\n"

    def render(self, result: Result) -> str:
        page = self.pages_written + 1
        size = f'WIDTH="{result.width}" HEIGHT="{result.height}"'
        parts = [
            f'  <Page ID="page_{page}" PHYSICAL_IMG_NR="{result.page + 1}" {size}>',
            f'   <PrintSpace HPOS="0" VPOS="0" {size}>',
        ]
        for b, block in enumerate(result.blocks, 1):
            anticlockwise = round(-slope(block.lines[0].quad)) % 360 if block.lines else 0
            turned = f' ROTATION="{anticlockwise}"' if anticlockwise else ""
            parts.append(f'    <TextBlock ID="block_{page}_{b}" {_box(block.quad)}{turned}{_tag(block)}>')
            parts += (_line(line, f"{page}_{b}_{n}") for n, line in enumerate(block.lines, 1))
            parts.append("    </TextBlock>")
        parts.append("   </PrintSpace>\n  </Page>\n")
        return "\n".join(parts)


def _tag(block: Block) -> str:
    if block.role in RANKED:
        return f' TAGREFS="{block.role}_{min(block.level or 1, DEEPEST)}"'
    return f' TAGREFS="{block.role}"' if block.role in ROLES else ""


def _line(line: Line, name: str) -> str:
    points = " ".join(f"{x},{y}" for x, y in line.quad)
    words = "<SP/>\n".join(
        f'      <String ID="word_{name}_{w}" {_box(word.quad)} WC="{word.confidence:.3f}"'
        f' CONTENT="{xml_text(word.text)}"/>'
        for w, word in enumerate(words_of(line), 1)
    )
    return (
        f'     <TextLine ID="line_{name}" {_box(line.quad)}>\n'
        f'      <Shape><Polygon POINTS="{points}"/></Shape>\n{words}\n     </TextLine>'
    )


def _box(quad: Quad) -> str:
    left, top, right, bottom = bounds(quad)
    return f'HPOS="{left}" VPOS="{top}" WIDTH="{right - left}" HEIGHT="{bottom - top}"'
