"""Taking back an action, or a document's last step. Either is taken back whole, or not at all."""

from scanward.daemon.export.public_json import describe_change
from scanward.daemon.model.changes import Change
from scanward.daemon.model.document import Document
from scanward.daemon.model.errors import NotFound, Stale, UsageError
from scanward.daemon.model.page import Page
from scanward.daemon.service import accounts, oddities, owners
from scanward.daemon.service.core import Service, let_name_follow, require_alive
from scanward.daemon.service.corrections import switch_photo, turn
from scanward.daemon.service.details import restore_details
from scanward.daemon.service.unarranging import undo_arrangement

# A step, with the id of the document whose history has it.
Step = tuple[int, Change]


async def undo_action(service: Service, id: int) -> tuple[str | None, list[int]]:
    """Take back all of one of the user's actions. Returns what that was, and the ids of its documents.

    A second time changes nothing, and returns None.
    """
    store, everything = service.store, service.asked_by(None, {}).store
    action = store.actions.get(id)
    if action is None or service.user not in (None, action.user):
        raise NotFound(f"there is no action {id} of yours.")
    ids = store.actions.documents_of(id)
    if not all(map(store.documents.exists, ids)):
        raise Stale("a document of that action is another user's now, so it cannot be undone.")
    async with service.securing(_involved(_steps_of_action(service, id, ids))):
        action = store.actions.get(id)
        if action is None or action.is_undone:
            return None, []
        if store.actions.documents_of(id) != ids:
            raise Stale("its documents have just changed. Try again.")
        steps = _steps_of_action(service, id, ids)
        _take_back(service, steps)
        if action.settings:
            with service.changing_settings():
                for setting in action.settings:
                    everything.settings.restore(setting)
        for document, was_new in action.was_new.items():
            store.documents.set_new([document], is_new=was_new)
            service.events.changed(document)
        action.is_undone = True
        store.actions.save(id, action)
    await _follow_owners(service, steps)
    words = [describe_change(step) for _, step in steps[:1]]
    words += [setting.in_words for setting in action.settings[:1]]
    words += ["the marking as seen"] if action.was_new else []
    return " and ".join(words) or None, sorted({*ids, *action.was_new})


def _steps_of_action(service: Service, action: int, ids: list[int]) -> list[Step]:
    """List an action's steps, the latest of each document first. What was merged away holds only copies of steps."""
    documents = [each for each in map(service.store.documents.get, ids) if not each.owner.absorbed_by]
    if len(documents) < len(ids):
        _require_none_merged_away(service, action, ids)
    return [(each.id, step) for each in documents for step in reversed(each.owner.history) if step.action == action]


def _require_none_merged_away(service: Service, action: int, ids: list[int]) -> None:
    for document in map(service.store.documents.get, ids):
        own_steps = [step for step in document.owner.history if step.action == action and not step.page_key]
        if document.owner.absorbed_by and own_steps:
            raise Stale(f"document {document.id} has since been merged into another. Undo that first.")


async def undo_last(service: Service, ids: list[int]) -> list[Change]:
    """Take back the last step of each document, with the steps that are one with it. Returns those last steps."""
    last = {id: _last_change(service.document(id)) for id in ids}
    steps: dict[int, Change] = dict(last)
    for change in last.values():
        for other in map(service.store.documents.get, filter(service.store.documents.exists, change.together)):
            for step in other.owner.history:
                if step.time == change.time:
                    steps[other.id] = step
    async with service.securing(_involved(list(steps.items()))):
        if any(_last_change(service.document(id)) != change for id, change in last.items()):
            raise Stale("the document has just changed. Look at it again.")
        _take_back(service, list(steps.items()))
    await _follow_owners(service, list(steps.items()))
    return list(last.values())


async def undo(service: Service, id: int) -> Change:
    """Take back the last step of a document's history, and return it."""
    (change,) = await undo_last(service, [id])
    return change


def _last_change(document: Document) -> Change:
    last = document.owner.last_change
    if not (last and last.kind == "deletion" and not document.owner.absorbed_by):
        require_alive(document)
    if last is None:
        raise UsageError(f"there is nothing to undo in document {document.id}.")
    return last


def _involved(steps: list[Step]) -> list[int]:
    return [other for id, step in steps for other in (id, *step.page_lists)]


def _take_back(service: Service, steps: list[Step]) -> None:
    for id, step in steps:
        document = service.store.documents.get(id)
        history = document.owner.history
        at = next((at for at, each in enumerate(history) if each == step), None)
        if at is None:
            raise Stale("the document has just changed. Look at it again.")
        if clash := next((later for later in history[at + 1 :] if later.builds_on(step)), None):
            raise Stale(f"{describe_change(clash)} in document {id} came after that. Undo it first.")
        del history[at]
        if step.kind == "arrangement":
            undo_arrangement(service, document, step)
        else:
            _reverse(service, document, step)
            service.commit_edit(document)


def _reverse(service: Service, document: Document, step: Change) -> None:
    """Leave a document as if one step, which is off its history by now, had not been taken."""
    owner = document.owner
    if step.page_key and step.page is None:
        raise Stale(f"that page has since been taken out of document {document.id}. Undo that first.")
    if step.page is not None:
        _reverse_on_page(service, document, service.store.pages.get(document.id, step.page), step)
    elif step.kind in ("deletion", "restoration"):
        owner.deleted, owner.absorbed_by = step.deleted, step.absorbed_by
    elif step.kind == "comment":
        owner.comments = [each for each in owner.comments if each != step.comment]
        service.store.pages.refresh_title(document)
    elif step.kind == "comment removal" and step.comment:
        owner.put_back_comment(step.comment)
        service.store.pages.refresh_title(document)
    elif step.kind == "blanks":
        owner.keep_blanks = False
    elif step.kind in ("details", "confirmation"):
        if "owner" in step.keys:
            accounts.require_user_of(service, str(step.details.get("owner") or "") or None, step.time)
        restore_details(service.store, document, step)
        if document.found.confidence:
            oddities.compare(service.for_document(document), document)
    for finding in document.findings:
        if finding.text in step.accepted:
            finding.is_accepted = False


def _reverse_on_page(service: Service, document: Document, page: Page, step: Change) -> None:
    if step.kind == "turn":
        turn(service, document, page, 360 - step.turn)
    elif step.kind == "photo":
        switch_photo(service, document, page)
    else:
        page.edits.pop()
        service.store.pages.save(document, page)
        let_name_follow(document)


async def _follow_owners(service: Service, steps: list[Step]) -> None:
    await owners.follow_new_owners(service, [id for id, step in steps if "owner" in step.keys])
