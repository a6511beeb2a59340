import pytest

from tests.serving import serving


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def lecturer(server):
    with server.lecturer() as client:
        yield client


@pytest.fixture
def stranger(server):
    with server.stranger() as client:
        yield client
