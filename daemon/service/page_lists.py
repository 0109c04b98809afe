"""The one operation behind splitting, merging, collating and reordering: giving documents new lists of pages."""

from copy import deepcopy
from dataclasses import replace
from pathlib import PurePosixPath

from scanward.daemon.archive.names import unread_stem
from scanward.daemon.model.changes import Change, OwnerChanges, Unopened
from scanward.daemon.model.document import Document, Filed, Files, Progress, Status, now
from scanward.daemon.model.fields import Fields
from scanward.daemon.model.findings import OF_ARRIVAL
from scanward.daemon.model.page import Page, PageKey
from scanward.daemon.service import questions
from scanward.daemon.service.core import Service, let_name_follow


class PageLists:
    """Some documents' pages and histories, within one transaction. Only those outside the trash give pages."""

    def __init__(self, service: Service, documents: list[Document]) -> None:
        self._service = service
        # The parts of what the owner has not looked at are new too.
        self._is_unseen = bool(questions.new_among(service, [each.id for each in documents[:1]]))
        self.documents = {document.id: document for document in documents}
        self._kept = {id: list(service.store.pages.of(id)) for id in self.documents}
        self._aside = {id: service.store.pages.set_aside(id) for id in self.documents}
        alive = [document for document in documents if not document.owner.deleted]
        held = [page for lists in (self._aside, self._kept) for each in alive for page in lists[each.id]]
        # An undeleted document can hold a page that another has too. The corrected one of the two counts.
        self.pages = {page.key: page for page in sorted(held, key=lambda page: bool(page.edits))}
        self._changes = [change for each in alive for change in each.owner.history if change.page_key]
        self._names = {sha256: name for each in documents for sha256, name in each.arrival.names_by_hash.items()}

    def keys(self, id: int) -> list[PageKey]:
        """The pages that a document has now."""
        return [page.key for page in self._kept[id]]

    def new_document(self, like: Document) -> int:
        """Add an empty document that came in the same file, and return its id."""
        id = self._service.store.documents.next_id()
        files = Files(like.files.original, f"{unread_stem(id, like.name)}.json")
        document = Document(id, deepcopy(like.arrival), Filed(files))
        document.owner = OwnerChanges(list(like.owner.labels), keep_blanks=like.owner.keep_blanks)
        document.owner.details = {"owner": like.owner.user} if like.owner.user else {}
        if like.owner.details.get("keep"):
            document.owner.details["keep"] = True
        document.add_findings(like.findings_with(*OF_ARRIVAL))
        document.progress = Progress("done", stack="checked")
        self._service.store.documents.save(document)
        self.documents[id], self._kept[id], self._aside[id] = document, [], []
        return id

    def give(self, lists: dict[int, list[PageKey]]) -> None:
        """Give each document its list, and commit it.

        A page takes its history along. One that is in no list is set aside where it was.
        A document with an empty list goes to the trash as it stands.
        """
        listed = {key for keys in lists.values() for key in keys}
        heir = next(id for id, keys in lists.items() if keys)
        # Those that grow go into the archive first, so that no crash leaves a page in none.
        for id in sorted(lists, key=lambda id: len(self._kept[id]) - len(lists[id])):
            document, keys = self.documents[id], lists[id]
            if keys:
                aside = [page for page in self._aside[id] + self._kept[id] if page.key not in listed]
                self._fill(document, [self.pages[key] for key in keys], aside)
            else:
                document.owner.deleted, document.owner.absorbed_by = now(), heir
                document.progress.separators = []
            self._service.commit_edit(document)
        if self._is_unseen:
            self._service.store.documents.set_new([id for id, keys in lists.items() if keys], is_new=True)

    def close(self, document: Document, unopened: Unopened) -> None:
        """Leave a document without pages, as it was while its own file could not be opened, and commit it."""
        arrival, progress = document.arrival, document.progress
        arrival.sha256 = PurePosixPath(unopened.original).stem
        arrival.kept_files = [each for each in arrival.kept_files if each.original != unopened.original]
        document.filed.files = replace(document.files, original=unopened.original)
        document.owner.history = [step for step in document.owner.history if not step.page_key]
        progress.opening, progress.opening_error, progress.page_count = "given_up", unopened.error, 0
        document.found, document.status = Fields(), Status()
        document.findings = document.findings_with(*OF_ARRIVAL)
        let_name_follow(document)
        self._service.store.pages.replace_all(document, [], [])
        self._service.commit_edit(document)

    def _fill(self, document: Document, pages: list[Page], aside: list[Page]) -> None:
        first = pages[0].source
        held = {page.source.sha256 for page in (*pages, *aside)}
        own_names = document.arrival.names_by_hash
        document.arrival.file_names = own_names | {each: name for each, name in self._names.items() if each in held}
        document.arrival.sha256 = first.sha256
        # Until its fields are found again, those of its earlier pages must teach nothing.
        document.found.source_keys = []
        document.filed.files = replace(document.files, original=first.original)
        document.owner.deleted = document.owner.absorbed_by = None
        document.owner.history = self._history(document, pages, aside)
        progress = document.progress
        progress.page_count = len(pages)
        originals_before = {sha256 for sha256, _ in self.keys(document.id)}
        if any(page.source.sha256 not in originals_before for page in pages):
            progress.is_backed_up = False  # the backup is known to hold only its earlier originals
        progress.described_by = progress.claims = progress.gather = None
        document.status = Status()  # what `plan` said of other pages does not hold
        let_name_follow(document)
        self._service.store.pages.replace_all(document, pages, aside)

    def _history(self, document: Document, pages: list[Page], aside: list[Page]) -> list[Change]:
        numbers: dict[PageKey | None, int | None] = {page.key: None for page in aside}
        numbers |= {page.key: number for number, page in enumerate(pages, 1)}
        of_pages = [replace(each, page=numbers[each.page_key]) for each in self._changes if each.page_key in numbers]
        own = [change for change in document.owner.history if not change.page_key]
        return sorted(own + of_pages, key=lambda change: change.time)
