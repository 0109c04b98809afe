"""Naming a function that runs in a child process without importing it, so that the main process stays small."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any


@dataclass(frozen=True)
class Job:
    """A function of a module under `scanward.daemon`, which is imported where the job is called."""

    module: str
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return getattr(import_module(f"scanward.daemon.{self.module}"), self.name)(*arguments)


def load(*jobs: object) -> None:
    """Import what some jobs need, so that they start at once."""
    for job in jobs:
        if isinstance(job, Job):
            import_module(f"scanward.daemon.{job.module}")
