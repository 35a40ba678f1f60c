import pytest

from support.wire import Wire


@pytest.fixture(scope="session")
def wire(models):
    with Wire() as wire:
        yield wire
