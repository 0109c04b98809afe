"""Taking back an action, or a document's last step. Either is taken back whole, or not at all."""

from scanward.daemon.db.actions import Action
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
    store = service.store
    everything = service.asked_by(None, {}).store
    action = store.actions.get(id)
    if action is None or service.user not in (None, action.user):
        raise NotFound(f"there is no action {id} of yours.")
    ids = store.actions.documents_of(id)
    if not all(map(store.documents.exists, ids)):
        raise Stale("a document of that action is another user's now, so it cannot be undone.")
    to_lock = _involved(_steps_of_action(service, id, ids))
    async with service.securing(to_lock):
        # All is read again, since another request may have come first while this one waited for the locks.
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
        for document_id, was_new in action.was_new.items():
            store.documents.set_new([document_id], is_new=was_new)
            service.events.changed(document_id)
        for document_id in action.judged_again:
            store.documents.set_rejudged(document_id)
        action.is_undone = True
        store.actions.save(id, action)
    await _follow_owners(service, steps)
    return _in_words(action, steps), sorted({*ids, *action.was_new})


def _in_words(action: Action, steps: list[Step]) -> str | None:
    """Say what an action did, by its first step and its first setting. None if it has nothing left."""
    parts = []
    if steps:
        _, first_step = steps[0]
        parts.append(describe_change(first_step))
    if action.settings:
        parts.append(action.settings[0].in_words)
    if action.was_new:
        parts.append("the marking as seen")
    return " and ".join(parts) or None


def _steps_of_action(service: Service, action: int, ids: list[int]) -> list[Step]:
    """List an action's steps, the latest of each document first. Refuses if one is in a document that was merged."""
    steps = []
    for id in ids:
        owner = service.store.documents.get(id).owner
        own_steps = [step for step in reversed(owner.history) if step.action == action]
        if not owner.absorbed_by:
            steps += [(id, step) for step in own_steps]
        elif any(not step.page_key for step in own_steps):
            # A step on a page went along with its page, and is taken back there. Any other stayed behind.
            raise Stale(f"document {id} has since been merged into another. Undo that first.")
    return steps


async def undo_last(service: Service, ids: list[int]) -> list[Change]:
    """Take back the last step of each document, with the steps that are one with it. Returns those last steps."""
    last = {id: _last_change(service.document(id)) for id in ids}
    steps: list[Step] = list(last.items())
    for change in last.values():
        steps += [step for step in _steps_that_are_one_with(service, change) if step not in steps]
    async with service.securing(_involved(steps)):
        if any(_last_change(service.document(id)) != change for id, change in last.items()):
            raise Stale("the document has just changed. Look at it again.")
        _take_back(service, steps)
    await _follow_owners(service, steps)
    return list(last.values())


def _steps_that_are_one_with(service: Service, change: Change) -> list[Step]:
    documents = service.store.documents
    steps = []
    for id in filter(documents.exists, change.together):
        steps += [(id, step) for step in documents.get(id).owner.history if step.time == change.time]
    return steps


async def undo(service: Service, id: int) -> Change:
    """Take back the last step of a document's history, and return it."""
    (change,) = await undo_last(service, [id])
    return change


def _last_change(document: Document) -> Change:
    """Give the step that an undo takes back. In the trash, only the owner's own deletion can be undone."""
    last = document.owner.last_change
    is_a_deletion = last is not None and last.kind == "deletion"
    if not is_a_deletion or document.owner.absorbed_by:
        require_alive(document)
    if last is None:
        raise UsageError(f"there is nothing to undo in document {document.id}.")
    return last


def _involved(steps: list[Step]) -> list[int]:
    """List the documents that undoing some steps may change: their own, and all that an arrangement touched."""
    ids = []
    for id, step in steps:
        ids += [id, *step.page_lists]
    return ids


def _take_back(service: Service, steps: list[Step]) -> None:
    """Take each step off its history and reverse it. Refuses one that a later step builds on."""
    for id, step in steps:
        document = service.store.documents.get(id)
        history = document.owner.history
        if step not in history:
            raise Stale("the document has just changed. Look at it again.")
        at = history.index(step)
        for later in history[at + 1 :]:
            if later.builds_on(step):
                raise Stale(f"{describe_change(later)} in document {id} came after that. Undo it first.")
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
            earlier_owner = step.details.get("owner")
            accounts.require_user_of(service, str(earlier_owner) if earlier_owner else None, step.time)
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
