"""A job that crashes, hangs or takes all memory does not hurt the next."""

import os
import signal

import pytest

from scanward.daemon.errors import BadFile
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
