import gc
import os
import sys

import pytest
from support import in_process
from support.desk import desk_in
from support.home import Home
from support.stand_in import StandIn

from scanward.migrations import migrations

# The tests start Python hundreds of times, and most of a start would be spent compiling.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False


def pytest_xdist_auto_num_workers():
    """A test often waits for its daemon, so one worker more than there are cores keeps them busy."""
    return len(os.sched_getaffinity(0)) + 1


def pytest_collection_finish():
    """Spare the garbage collector from going through all that has been imported, time after time."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def shared_workers(tmp_path_factory, worker_id):
    own_folder = tmp_path_factory.getbasetemp()
    readings = (own_folder if worker_id == "master" else own_folder.parent) / "readings"
    readings.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("scanward.daemon.app.Pool", in_process.SharedPool)
        patch.setattr("scanward.daemon.service.core.Pool", in_process.SharedPool)
        patch.setattr(migrations, "apply", in_process.with_a_ready_schema(migrations.apply))
        patch.setattr("scanward.daemon.pipeline.lane._FIRST_WAIT_SECONDS", 0.05)
        patch.setattr(os, "fsync", lambda _: None)  # no test cuts the power
        patch.setenv("SCANWARD_DEBUG", "1")
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setenv("SCANWARD_TEST_READINGS", str(readings))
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


@pytest.fixture
def desk(tmp_path):
    with desk_in(tmp_path) as desk:
        yield desk
