import pytest

from pipeocr import bundles
from pipeocr.bundles import languages, manifest
from pipeocr.inference.loading import open_reader
from pipeocr.inference.reader_letters import CYRILLIC_SHAPES, GREEK_SHAPES
from pipeocr_protocol import Options
from support.bundling import failing, toy_manifest


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("en eng EN en-US en_GB.UTF-8 en-Latn-US en-u-ca-gregory en+eng", "en"),
        ("de deu ger de-CH de-1996 deu_latf frk", "de"),
        ("zh zho chi zh-CN zh-Hans zh-Hans-TW chi_sim chi_sim_vert", "zh"),
        ("zh-TW zh-Hant zh-Hant-CN zh_HK chi_tra chi_tra_vert", "zh-Hant"),
        ("ja jpn jpn_vert ja-JP", "ja"),
        ("sr srp sr-Cyrl sr-RS", "sr"),
        ("sr-Latn sr-Latn-RS srp_latn", "sr-Latn"),
        ("aze_cyrl az-Cyrl", "az-Cyrl"),
        ("no nb nb-NO nor nno", "no"),
        ("es-419 spa_old", "es"),
        ("eng+deu de,en eng+osd+deu", "de en"),
        ("und mul auto", ""),
    ],
)
def test_every_kind_of_tag_is_understood(tags, expected):
    assert {languages.parse(tag) for tag in tags.split()} == {frozenset(expected.split())}


@pytest.mark.parametrize(
    ("tags", "bundle"),
    [
        ("en eng+deu fra chi_sim chi_tra+eng jpn ell pl sr-Latn und", "ppocrv6-small"),
        ("ko kor+eng ru rus+eng uk bul srp kaz vie kor+rus+jpn", "ppocrv6-small"),
        ("tg tat+rus uz-Cyrl", "ppocrv5-cyrillic"),
        ("ar ara+fra fas ur", "ppocrv5-arabic"),
        ("hi mar nep", "ppocrv5-devanagari"),
        ("th", "ppocrv5-thai"),
        ("tam", "ppocrv5-tamil"),
        ("te-IN", "ppocrv5-telugu"),
    ],
)
def test_the_default_bundle_is_chosen_wherever_it_can_write_the_language(tags, bundle):
    assert {languages.choose(tag) for tag in tags.split()} == {bundle}


def test_the_choice_can_be_kept_to_some_bundles(tmp_path):
    own = toy_manifest(tmp_path, languages=["ru"])
    assert languages.choose("ru", ["ppocrv6-tiny", own]) == str(own)
    assert languages.choose(None, ["ppocrv6-tiny", own]) == "ppocrv6-tiny"
    with failing("unsupported_language", "no bundle in use can write ja; the bundle ppocrv6-small can"):
        languages.choose("jpn", ["ppocrv6-tiny", own])


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        ("tha+rus", "can write ru\\+th; ppocrv6-small writes ru; ppocrv5-thai writes th"),
        ("eng+heb", "no bundle knows the language 'heb'"),
        ("ru-Latn", "no bundle knows the language 'ru-latn'"),
        ("my private words", "no bundle knows the language; use a tag"),
        ("en+" * 100_000, "no bundle knows the language; use a tag"),
    ],
    ids=lambda value: value[:12],
)
def test_a_language_that_nothing_writes_is_refused(tag, message):
    with failing("unsupported_language", message):
        languages.choose(tag)


@pytest.mark.parametrize("name", ["ppocrv6-small", "ppocrv6-tiny", "ppocrv5-mobile"])
def test_a_manifests_languages_are_those_of_its_dictionary_and_reader(more_models, name):
    bundle = bundles.load(name)
    letters = set(bundle.characters)
    if session := open_reader(bundle):
        syllables = map(chr, range(0xAC00, 0xD7A4))  # it spells them
        letters.update(session.metadata["characters"], CYRILLIC_SHAPES, GREEK_SHAPES, syllables)
    assert bundle.languages == languages.written_with(letters)


def test_every_declared_language_is_a_known_one():
    for name in bundles.names():
        declared = manifest.read(manifest.locate(name)).languages or ()
        assert languages.parse("+".join(declared)) == set(declared)


def test_an_engine_names_the_bundle_that_can(engine):
    with failing("unsupported_language", "ppocrv6-small cannot write en\\+th; the bundle ppocrv5-thai can"):
        engine.read(b"never decoded", Options(language="tha+eng"))
