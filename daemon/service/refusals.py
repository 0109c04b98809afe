"""The files that were not taken and lie in no inbox. They are listed until the owner clears the list."""

from scanward.daemon.export.public_json import Json
from scanward.daemon.service.core import Service


def add(service: Service, name: str, reason: str, user: str | None) -> None:
    """List a user's file, or the household's, with the reason, which reads on from its name."""
    service.store.intake_log.add_refusal(name, reason, user)
    service.events.changed()


def listed(service: Service) -> list[Json]:
    """The latest first, in the form of the status's `files`."""
    return [
        {"path": name, "state": "refused", "reason": why}
        for name, why in service.store.intake_log.refusals(service.user)
    ]


def clear(service: Service) -> None:
    """Empty the list."""
    service.store.intake_log.clear_refusals(service.user)
    service.events.changed()
