"""Comparing the archive with the database and with its own hashes."""

from dataclasses import dataclass, field

from pydantic_core import from_json

from scanward.daemon.config import Config
from scanward.daemon.errors import NotFound, ScanwardError
from scanward.daemon.files import sha256_of
from scanward.daemon.filing.archive import SUFFIXES, Archive
from scanward.daemon.records import Document
from scanward.daemon.store import Store


@dataclass
class Findings:
    checked: int = 0
    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)

    @property
    def damage(self) -> list[str]:
        return self.missing + self.changed


def verify(config: Config) -> Findings:
    """Safe while the daemon runs: a document that is being filed is not held against the archive."""
    archive, findings = Archive(config.archive), Findings()
    with Store(config.database) as store:
        if not archive.is_present() and not store.documents.is_empty():
            raise ScanwardError(f"the archive {archive.root} is missing. Mount it, or run `scanward restore`.")
        present, originals = set(archive.every_file()), set[str]()
        for document in store.documents.every():
            if document.files.original not in originals:
                _check(archive, document.files.original, document.sha256, findings)
            originals.add(document.files.original)
            own = _check_document(archive, document)
            if _is_unchanged(store, document):
                findings.checked += own.checked
                findings.missing += own.missing
                findings.changed += own.changed
        for document in store.documents.every():
            present -= {
                document.files.original,
                *(stem + suffix for stem in store.documents.stems(document.id) for suffix in SUFFIXES),
            }
        findings.stray = sorted(name for name in present if archive.path(name).exists())
    return findings


def _is_unchanged(store: Store, document: Document) -> bool:
    try:
        return store.queue.is_filed(document.id) and store.documents.get(document.id) == document
    except NotFound:
        return False


def _check_document(archive: Archive, document: Document) -> Findings:
    findings = Findings(checked=1)
    for name, kind in ((document.files.pdf, "pdf"), (document.files.markdown, "md")):
        if name:
            _check(archive, name, document.checksums.get(kind), findings)
    try:
        stored = from_json(archive.path(document.files.json).read_bytes())
        if (stored["id"], stored["checksums"]) != (document.id, document.checksums):
            findings.changed.append(document.files.json)
    except FileNotFoundError:
        findings.missing.append(document.files.json)
    except (OSError, ValueError, KeyError, TypeError):
        findings.changed.append(document.files.json)
    return findings


def _check(archive: Archive, name: str, sha256: str | None, findings: Findings) -> None:
    findings.checked += 1
    try:
        if sha256_of(archive.path(name)) != sha256:
            findings.changed.append(name)
    except FileNotFoundError:
        findings.missing.append(name)
    except OSError:
        findings.changed.append(name)
