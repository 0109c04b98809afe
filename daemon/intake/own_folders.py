"""Knowing Scanward's own folders by device and inode, so that no mount or link makes them part of an inbox."""

import os
import threading
from contextlib import suppress
from pathlib import Path

from scanward.daemon.basics.files import Identity, identity_of
from scanward.daemon.config.settings import Config

_MOUNTS = Path("/proc/self/mountinfo")


class OwnFolders:
    """The archive, the state, the backups and `copy_to`, with every folder in them."""

    def __init__(self, config: Config) -> None:
        self._archive = config.archive
        self._roots = list(filter(None, (config.archive, config.state, config.upkeep.backup_to, config.filing.copy_to)))
        self._inboxes = [inbox.path for inbox in config.inbox]
        self._known: dict[Path, tuple[object, set[Identity]]] = {}
        self._lock = threading.Lock()

    def identities(self) -> set[Identity]:
        """A tree is walked again only when a mount, or a link in the archive, may have opened a new way into it."""
        mounts = _MOUNTS.read_bytes()
        with self._lock:
            for root in self._roots:
                state = mounts, identity_of(root), _links_in(root) if root == self._archive else None
                if root not in self._known or self._known[root][0] != state:
                    self._known[root] = state, self._folders_in(root)
            return {identity for _, identities in self._known.values() for identity in identities}

    def holds(self, path: Path, inbox: Path) -> bool:
        """Whether a file in an inbox lies in one of these folders."""
        own = self.identities()
        return any(identity_of(folder) in own for folder in path.parents if folder.is_relative_to(inbox))

    def _folders_in(self, root: Path) -> set[Identity]:
        """An inbox that merely lies in the state folder or in `copy_to` is not part of it."""
        found: set[Identity] = set()
        for folder, children, _ in os.walk(root, followlinks=root == self._archive):
            identity = identity_of(folder)
            if identity is None or identity in found or (Path(folder) in self._inboxes and Path(folder) != root):
                children.clear()
            else:
                found.add(identity)
        return found


def _links_in(folder: Path) -> list[tuple[str, Identity | None]]:
    with suppress(OSError), os.scandir(folder) as entries:
        return sorted((entry.name, identity_of(entry.path)) for entry in entries if entry.is_symlink())
    return []
