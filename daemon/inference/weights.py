"""A model's files on this machine, fetched if need be."""

import json
from contextlib import suppress
from pathlib import Path

from scanward.daemon.basics.files import replace_text
from scanward.daemon.config.profiles import Profile
from scanward.daemon.config.settings import Config, Server
from scanward.daemon.inference import jobs, memory, remote
from scanward.daemon.model.errors import Unavailable
from scanward.daemon.workers.pool import Pool


class Weights:
    """The files of one model at one quantization."""

    def __init__(self, config: Config, profile: Profile, settings: Server) -> None:
        self._profile = profile
        self._budget = memory.budget_of(config)
        self._own = [path for path in (settings.weights, settings.projector) if path] if settings.weights else []
        self._repo = profile.sources.get("gguf", "")
        self._quantization = settings.quantization or profile.quantization
        self._folder = config.models / self._repo.replace("/", "--")
        self._manifest = self._folder / f"{self._quantization.upper()}.json"

    def local(self) -> list[Path] | None:
        """The weights, then any projector. No network is needed once they are here."""
        paths = self._own
        if not paths:
            with suppress(OSError, ValueError):
                paths = [self._folder / name for name in json.loads(self._manifest.read_bytes())]
        return paths if paths and all(path.exists() for path in paths) else None

    async def fetch(self, progress: remote.Progress, *, only_if_it_fits: bool = True) -> list[Path]:
        """The files, downloaded if they are not here."""
        if paths := self.local():
            return paths
        if self._own:
            missing = next(path for path in self._own if not path.exists())
            raise Unavailable(f"{missing} does not exist. Check `weights` and `projector`.")
        if not self._repo:
            raise Unavailable(f"{self._profile.name} has no GGUF download. Set `weights` and `projector`.")
        pool = Pool(1, idle_seconds=60)
        try:
            files = await pool.run(jobs.files_for, self._repo, self._quantization, self._profile.sees, seconds=None)
            size = sum(file.size for file in files)
            if only_if_it_fits:
                memory.plan(memory.Facts.assumed(size, self._profile), self._profile, 1, self._budget, None)
            paths = [self._folder / Path(file.name).name for file in files]
            with remote.reporting(paths, size, progress):
                for file, path in zip(files, paths, strict=True):
                    await pool.run(jobs.download_weights, self._repo, file, path, seconds=None)
        finally:
            await pool.close()
        replace_text(self._manifest, [json.dumps([path.name for path in paths])], self._folder)
        return paths
