import pytest

from conformance.trial import Trial
from pipeocr_host import Worker, WorkerConfig


@pytest.fixture
def trial(tmp_path):
    """The conformance suite's stand-ins and checks, with the host in this process."""
    trial = Trial(None, None, tmp_path)
    yield trial
    try:
        trial.check_nothing_is_left()
    finally:
        trial.tidy()


@pytest.fixture
def stand_in(trial):
    return WorkerConfig(**trial.config())


@pytest.fixture(scope="module")
def worker(models):
    with Worker() as worker:
        yield worker
