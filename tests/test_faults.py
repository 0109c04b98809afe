import pytest
from support import installed
from support.fault_run import fault_run


def test_a_short_fault_run_loses_nothing(home):
    installed.require_root()
    fault_run(home, files=24, kills=6, seed=1)


@pytest.mark.opt_in
@pytest.mark.timeout(3600)
def test_the_long_fault_run_loses_nothing(home):
    installed.require_root()
    fault_run(home, files=200, kills=50, seed=2)
