"""A job that crashes, hangs or takes all memory does not hurt the next."""

import os
import signal

import pytest

from scanward.daemon.model.errors import BadFile, Bug
from scanward.daemon.workers.pool import Pool


@pytest.mark.parametrize(
    ("job", "reason"), [((os.abort,), "crashed"), ((signal.pause,), "hung"), ((bytearray, 2**33), "more memory")]
)
async def test_the_next_job_runs(job, reason):
    pool = Pool(1, idle_seconds=60)
    with pytest.raises(BadFile, match=reason):
        await pool.run(*job, seconds=1 if reason == "hung" else 60)
    assert await pool.run(len, "next") == 4
    await pool.close()


async def test_a_programming_error_is_not_blamed_on_the_file():
    pool = Pool(1, idle_seconds=60)
    with pytest.raises(Bug, match="ZeroDivisionError") as raised:
        await pool.run(divmod, 1, 0)
    assert "Traceback" in raised.value.__notes__[0]
    await pool.close()
