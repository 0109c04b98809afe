import os

import pytest
from support import in_process
from support.home import Home
from support.stand_in import StandIn

# The tests start Python hundreds of times, and most of a start would be spent compiling.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session", autouse=True)
def shared_workers():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scanward.daemon.parts.Pool", in_process.SharedPool)
        patch.setenv("SCANWARD_DEBUG", "1")
        yield
    in_process.close_pools()


@pytest.fixture
def home(tmp_path):
    home = Home(tmp_path / "home")
    yield home
    home.stop()


@pytest.fixture(scope="module")
def shared_daemon(tmp_path_factory):
    """For tests that each work on documents of their own."""
    home = Home(tmp_path_factory.mktemp("shared")).start()
    yield home
    home.stop()


@pytest.fixture
def stand_in():
    servers = []

    def start(*script, **options):
        servers.append(StandIn(script[0] if callable(script[0]) else script, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SCANWARD_TEST_NO_SKIPS"):
        report.outcome = "failed"
    return report
