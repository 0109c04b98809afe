import os

import pytest
from support import installed
from support.fault_run import fault_run


@pytest.mark.slow
def test_a_short_fault_run_loses_nothing(home):
    installed.require_root()
    fault_run(home, files=12, kills=6, seed=1, seconds_up=2)


@pytest.mark.opt_in
@pytest.mark.timeout(10_800)
def test_the_long_fault_run_loses_nothing(home):
    installed.require_root()
    print(fault_run(home, files=200, kills=int(os.environ.get("SCANWARD_TEST_KILLS", 1000)), seed=2, seconds_up=0.8))
