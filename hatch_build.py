"""Refuses to build a package that would lack its code."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class RequireSymlinks(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, ".src/scanward/daemon").is_dir():
            raise SystemExit(
                "This clone was made without symlinks, so .src/scanward does not lead to the code. "
                "Clone it again with `git clone -c core.symlinks=true`."
            )
