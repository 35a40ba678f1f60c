"""The conformance suite, against every host that has a driver."""

import os

import pytest

from conformance import scenarios, suite
from conformance.driver import hosts

CASES = scenarios.cases(suite.MUTATIONS)


@pytest.fixture(scope="module", params=hosts())
def verdicts(request, models):
    """The runner does the cases several at a time, so all those selected are run at once, here."""
    host = hosts()[request.param]
    if host.missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{host.missing} is not on the path")
    selected = [item.callspec.params for item in request.session.items if item.path == request.path]
    cases = {params["case"]: CASES[params["case"]] for params in selected if params["verdicts"] == host.name}
    return {verdict.case: verdict for verdict in suite.run(host, cases)}


@pytest.mark.parametrize("case", CASES)
def test_host_conforms(verdicts, case):
    verdict = verdicts[case]
    if verdict.outcome == "skipped":
        pytest.skip(verdict.reason)
    assert verdict.outcome == "passed", verdict.reason
