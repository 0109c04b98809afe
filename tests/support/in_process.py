"""The daemon and the commands in the test's own process, with worker processes that all tests share and keep warm."""

import asyncio
import logging
import os
import pickle
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from contextvars import ContextVar
from subprocess import CompletedProcess

from support.reading import keep, place_of_result
from typer.testing import CliRunner

from scanward.daemon.app import serve
from scanward.daemon.config import loading
from scanward.daemon.pipeline import jobs
from scanward.daemon.workers.pool import Pool
from scanward.dashboard.cli.main import app
from scanward.dashboard.web.server import interfaces
from scanward.migrations import Database, migrations

LOOP = asyncio.new_event_loop()
threading.Thread(target=LOOP.run_forever, daemon=True).start()

_READERS, _OTHERS = Pool(2, idle_seconds=3600), Pool(3, idle_seconds=3600)
_LOG = ContextVar("log", default=None)


def on_loop(coroutine):
    return asyncio.run_coroutine_threadsafe(coroutine, LOOP)


def close_pools():
    for pool in (_READERS, _OTHERS):
        on_loop(pool.close()).result()


class SharedPool:
    """Takes the place of a daemon's own pools. Its jobs run in real worker processes."""

    def __init__(self, size, _idle_seconds):
        self.size = size

    async def run(self, job, *arguments, **options):
        place = place_of_result(job.name, *arguments) if job in (jobs.first_look, jobs.finish_page) else None
        if place and place.exists():
            return pickle.loads(place.read_bytes())
        pool = _READERS if getattr(job, "module", "").startswith("ocr.") else _OTHERS
        result = await asyncio.wrap_future(on_loop(pool.run(job, *arguments, **options)))
        if place:
            keep(place, result)
        return result

    async def close(self):
        pass


def with_a_ready_schema(apply_migrations):
    """Wrap the migrations so that a new database is a copy of one that went through them. An old one still does."""
    empty = Database(sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False))
    apply_migrations(empty)

    def apply(db):
        if not migrations.applied(db):
            empty.conn.backup(db.conn)
            db.execute("PRAGMA synchronous = OFF")  # no test cuts the power
        else:
            apply_migrations(db)

    return apply


class Daemon:
    """Offers what `Home` uses of a process."""

    def __init__(self, config, log):
        self._stop = asyncio.Event()
        self._handler = logging.FileHandler(log, "w", encoding="utf-8", errors="replace")
        self._handler.addFilter(lambda _: _LOG.get() == log)
        logging.getLogger().addHandler(self._handler)
        logging.getLogger("scanward").setLevel(logging.INFO)

        async def run():
            _LOG.set(log)
            await serve(loading.load(config), interfaces, self._stop)

        self._running = on_loop(run())

    def poll(self):
        return self.wait(0) if self._running.done() else None

    def terminate(self):
        LOOP.call_soon_threadsafe(self._stop.set)

    def wait(self, seconds):
        try:
            self._running.result(seconds)
        finally:
            logging.getLogger().removeHandler(self._handler)
            self._handler.close()
        return 0


def run_command(arguments, config, folder, input=None):
    """It gets a thread of its own, since the test's thread may be running an event loop."""
    handlers, umask = list(logging.getLogger().handlers), os.umask(0o022)
    options = {"input": input, "env": {"SCANWARD_CONFIG": str(config)}, "catch_exceptions": False}
    try:
        with chdir(folder), ThreadPoolExecutor(1) as thread:
            result = thread.submit(CliRunner().invoke, app, arguments, prog_name="scanward", **options).result()
    finally:
        os.umask(umask)
        logging.getLogger().handlers = handlers
    return CompletedProcess(arguments, result.exit_code, result.stdout, result.stderr)
