"""A little of each long run."""

from soak.endurance import endure
from soak.fuzz import fuzz


def test_mutated_input_ends_in_a_result_or_a_coded_error(models):
    outcomes, faults = fuzz(range(240))
    assert faults == []
    assert {"result", "invalid_image", "invalid_request"} <= {outcome for _, outcome in outcomes}


def test_nothing_builds_up_and_no_answer_changes(models):
    assert endure(100)[1] == []
