"""What every step is given."""

import time
from dataclasses import dataclass, field

from scanward.daemon.db.store import Store
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.service.core import Service
from scanward.daemon.workers.pool import Pool


@dataclass(frozen=True)
class Tools:
    """`reader_pool` reads pages and `file_pool` opens and writes files, so that a long PDF holds up no reading.

    The daemon `started` at that time, in seconds since the epoch.
    """

    service: Service
    reader_pool: Pool
    file_pool: Pool
    activity: Activity
    started: float = field(default_factory=time.time)

    @property
    def store(self) -> Store:
        return self.service.store
