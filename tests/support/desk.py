"""A real service and database, into which pages are put that are already read. No file is written for them."""

import hashlib
from contextlib import contextmanager

from support.records import page_with

from scanward.daemon.archive.folder import Archive
from scanward.daemon.config.loading import parse
from scanward.daemon.db.store import Store
from scanward.daemon.export.public_json import document_data
from scanward.daemon.model.document import Arrival, Document, Filed, Files, Progress, now
from scanward.daemon.model.page import Source
from scanward.daemon.pipeline.activity import Activity
from scanward.daemon.pipeline.comparing import compare_again
from scanward.daemon.pipeline.finding_fields import find_fields
from scanward.daemon.pipeline.pace import Pace
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import details, due
from scanward.daemon.service.core import Service


class InlinePool:
    async def run(self, job, *arguments, seconds=None):
        return job(*arguments)


class Desk:
    def __init__(self, service):
        self.service, self.store = service, service.store
        self.tools = Tools(service, InlinePool(), InlinePool(), Activity(service.events.news, Pace(service.config)))

    async def add(self, *pages, owner=None, **arrival):
        """File a document whose pages are lists of lines, and return its id."""
        id = self.store.documents.next_id()
        sha256 = hashlib.sha256(repr((id, pages)).encode()).hexdigest()
        original = Archive.original_name(sha256, "pdf")
        document = Document(id, Arrival(f"{id}.pdf", sha256, now(), **arrival), Filed(Files(original, f"{id}.json")))
        document.progress = Progress("done", page_count=len(pages), stack="checked")
        document.owner.details = {"owner": owner} if owner else {}
        read = [page_with(*lines) for lines in pages]
        for index, page in enumerate(read):
            page.source = Source.of(original, index)
        with self.store.transaction():
            self.store.documents.save(document)
            self.store.pages.replace_all(document, read, [])
            self.service.commit(document)
        await self.settle()
        return id

    async def settle(self):
        """Do the work that is left after reading, as the daemon would."""
        queue = self.store.queue
        for kind, step in (("fields", find_fields), ("compare", compare_again)):
            while work := queue.next(kind):
                await step(self.tools, work)
                self._pass_as_filed()
            self._pass_as_filed()

    def _pass_as_filed(self):
        while work := self.store.queue.next("file"):
            with self.store.transaction():
                self.store.queue.finish(work)
                self.service.commit(self.service.document(work.document), refile=False, is_filed=True)

    def json(self, id):
        return document_data(self.service.document(id))

    def codes(self, id):
        return [each["code"] for each in self.json(id)["findings"]]

    def due(self, user=None):
        """Each entry's document and amount."""
        agenda = due.agenda(self.service.asked_by(user, {}))
        return [(each["document"], each["amount_due"]) for each in agenda["entries"]]

    async def set(self, id, **values):
        await details.set_details(self.service, [id], values)


@contextmanager
def desk_in(folder):
    config = parse({"archive": str(folder / "archive"), "state": str(folder), "ocr": {"server": "none"}}, None)
    archive = Archive(config.archive)
    archive.create()
    with Store(config.database, write=True) as store:
        store.connection.run("PRAGMA synchronous = OFF")
        yield Desk(Service(config, store, archive))
