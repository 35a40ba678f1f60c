import pytest

from support.drawing import encoded, page_of
from support.serving import serving


@pytest.fixture(scope="session")
def server(models, tmp_path_factory):
    """With the default settings, shared by the tests that leave it as they found it."""
    with serving(tmp_path_factory.mktemp("server"), "--access-log") as server:
        yield server


@pytest.fixture(scope="session")
def hello():
    return encoded(page_of("Hello world"))
