"""Documents and pages as the JSON that docs/api.md describes. Nothing is read back from it."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import to_json

from scanward.daemon.model import owing
from scanward.daemon.model.changes import CUSTOM, Change
from scanward.daemon.model.document import Document
from scanward.daemon.model.fields import DETAILS
from scanward.daemon.model.view import PageView

Json = dict[str, Any]

_PAGE = TypeAdapter(PageView)
_FIELDS = (*DETAILS, "summary", "tags", "confidence", "to_check")


def document_data(document: Document) -> Json:
    """A document without its pages."""
    arrival, fields, owner, filed = document.arrival, document.fields, document.owner, document.filed
    return {
        "format": filed.format,
        "id": document.id,
        "version": document.version,
        "name": document.name,
        "other_names": arrival.other_names,
        "sha256": arrival.sha256,
        "received": arrival.received,
        "imported": arrival.imported,
        "mails": [asdict(mail) for mail in arrival.mails],
        "kept_files": [asdict(each) for each in arrival.kept_files],
        "owner": owner.user,
        "comments": [asdict(each) for each in owner.comments],
        "custom": owner.custom,
        **{key: getattr(fields, key) for key in _FIELDS},
        "paid": owing.paid(document),
        "why_not_due": owing.why_not_due(document),
        "instalments": [asdict(each) for each in fields.instalments],
        "evidence": {key: asdict(place) for key, place in fields.evidence.items()},
        "alternatives": {key: list(map(asdict, values)) for key, values in fields.alternatives.items()},
        "described_by": document.progress.described_by,
        "learnt": {key: id for key, id in fields.learnt.items() if key not in owner.details},
        "labels": owner.labels,
        "automatic_labels": [] if owner.has_set_labels else fields.automatic_labels,
        "owner_set": sorted([*owner.fields, *(["labels"] if owner.has_set_labels else [])]),
        "undo": owner.last_change and describe_change(owner.last_change),
        "deleted": owner.deleted,
        "absorbed_by": owner.absorbed_by,
        **asdict(document.status),
        **_findings(document),
        "page_count": document.progress.page_count,
        "separators": document.progress.separators,
        "files": asdict(filed.files),
        "checksums": filed.checksums,
        "revision": filed.revision,
    }


def _findings(document: Document) -> Json:
    standing = [each for each in document.findings if each.severity != "question" or each in document.questions]
    if reason := owing.stated_reason(document):
        standing.append(reason)
    keys = "code", "severity", "text", "page", "box", "other"
    return {
        "findings": [{key: getattr(each, key) for key in keys} for each in standing],
        "warnings": [each.text for each in standing],
        "notes": [each.text for each in document.findings_with("copy_kept", "not_archival")],
        "disagreements": [each.text for each in document.findings_with("disagreement")],
    }


def describe_change(change: Change) -> str:
    """A step of the history in a few words."""
    changed = [key.removeprefix(CUSTOM).replace("_", " ") for key in change.keys] + (
        [] if change.labels is None else ["labels"]
    )
    return {
        "edit": f"the correction of page {change.page}",
        "turn": f"the turn of page {change.page}",
        "photo": f"the switch between plain and flat on page {change.page}",
        "details": f"the change of {', '.join(changed)}",
        "confirmation": "the confirmation",
        "arrangement": "the arrangement of pages",
        "answer": "the answer to its question",
        "comment": "the comment",
        "comment removal": "the removal of a comment",
        "deletion": "the deletion",
        "restoration": "the return from the trash",
        "blanks": "the keeping of blank pages",
    }[change.kind]


def page_data(page: PageView) -> Json:
    """One page."""
    data: Json = _PAGE.dump_python(page, mode="json")
    return data


def whole_json(document: Json, pages: Iterable[Json], set_aside: Iterable[Json]) -> Iterator[str]:
    """A document with its pages on one line, in pieces, so that its length costs no memory."""
    yield to_json(document).decode().removesuffix("}")
    for key, each in (("pages", pages), ("set_aside", set_aside)):
        yield f',"{key}":['
        for at, page in enumerate(each):
            yield ("," if at else "") + to_json(page).decode()
        yield "]"
    yield "}\n"
