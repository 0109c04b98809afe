"""The files that were not taken and lie in no inbox. They are listed until the owner clears or removes them."""

from scanward.daemon.export.answers import InboxFile
from scanward.daemon.export.public_json import Json
from scanward.daemon.service import unfiled
from scanward.daemon.service.core import Service

_MOST_UNFILED_SHOWN = 100


def add(service: Service, name: str, reason: str, user: str | None) -> None:
    """List a user's file, or the household's, with the reason, which reads on from its name."""
    service.store.intake_log.add_refusal(name, reason, user)
    service.events.changed()


def listed(service: Service) -> list[InboxFile]:
    """The latest first, in the form of the status's `files`."""
    dropped: list[InboxFile] = [
        {"path": name, "state": "refused", "reason": why}
        for name, why in service.store.intake_log.refusals(service.user)
    ]
    kept: list[InboxFile] = [
        {"path": _path_of(each), "state": "refused", "reason": each["reason"], "unfiled": each["id"]}
        for each in unfiled.listed(service)[:_MOST_UNFILED_SHOWN]
    ]
    return dropped + kept


def _path_of(file: Json) -> str:
    return str(file["name"]) if file["name"] == file["came_in"] else f"{file['name']} in {file['came_in']}"


def clear(service: Service) -> None:
    """Empty the list, but for the files that Scanward keeps."""
    service.store.intake_log.clear_refusals(service.user)
    service.events.changed()
