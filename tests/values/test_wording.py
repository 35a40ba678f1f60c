import pytest

from pipeocr.values.wording import in_one_kind


@pytest.mark.parametrize(
    ("read", "meant"),
    [("O45I17", "045117"), ("CH1LDREN", "CHILDREN"), ("AB0UT", "ABOUT")]
    + [(code, code) for code in ("K08", "AB01", "ABC101", "X4O07Z")],
)
def test_a_look_alike_takes_the_kind_of_all_the_others(read, meant):
    assert in_one_kind(read) == meant
