import msgspec
import onnx

from pipeocr import Engine
from pipeocr.bundles import dictionary, manifest
from pipeocr.bundles.store import Layout
from support.bundling import pin_of, variant_of, with_mobile_recogniser
from support.drawing import page_of

LINES = ["Platform 9, 14:35", "欢迎光临"]


def test_the_tiny_bundle_reads_in_int8(more_models):
    with Engine("ppocrv6-tiny") as engine:
        assert engine.read(page_of(*LINES, face="cjk", size=32)).text.split("\n") == LINES
        assert engine.info.detector.precision == engine.info.recogniser.precision == "int8"


def small_detector():
    return msgspec.to_builtins(manifest.read(manifest.locate("ppocrv6-small")).detector)


def test_the_other_scripts_profile_reads_with_stand_in_models(more_models, tmp_path):
    with Engine(with_mobile_recogniser("ppocrv5-korean", tmp_path, detector=small_detector())) as engine:
        result = engine.read(page_of(*LINES, face="cjk", size=32))
    assert result.text.split("\n") == LINES
    assert [word.text for word in result.lines[0].words] == LINES[0].split()


def test_right_to_left_text_comes_in_logical_order(more_models, tmp_path):
    """The stand-in emits from left to right, as the real one does, and calls A to F by Arabic letters."""
    model = onnx.load(Layout("ppocrv5-mobile").recogniser.path)
    (table,) = model.metadata_props
    table.value = table.value.translate(str.maketrans("ABCDEF", "سلامبت"))
    (tmp_path / "rec.onnx").write_bytes(data := model.SerializeToString())
    bundle = variant_of(
        "ppocrv5-arabic",
        tmp_path,
        detector=small_detector(),
        recogniser=pin_of(data, path="rec.onnx"),
        dictionary=None,
        profile={"recognition": {"classes": len(dictionary.from_model(data)) + 2}},
    )
    with Engine(bundle) as engine:
        (line,) = engine.read(page_of("FE 2048 DCBA", size=36)).lines
    assert line.text == "سلام 2048 بت"
    assert [word.text for word in line.words] == line.text.split()
    assert line.words[0].quad[0][0] > line.words[2].quad[0][0]
