"""A change is in the archive before it is acknowledged, and costs no more than what it changes."""

import json

from scanward.daemon.archive.reindex import index_archive
from scanward.daemon.db.store import Store
from scanward.daemon.service import corrections, details


async def filed_letter(desk):
    id = await desk.add(["Dear Ann,", "This is about apples."])
    document = desk.service.document(id)
    desk.service.archive.path(document.files.json).write_text("".join(desk.store.archive_json(document)))
    return id


def rebuilt(desk, tmp_path):
    """The document and its text as a database has them that is made from the archive alone."""
    with Store(tmp_path / "rebuilt.db", write=True) as store, store.transaction():
        assert index_archive(desk.service.config, store, []).problems == []
        return store.documents.get(1), store.pages.view(1, 1).plain


async def test_a_label_is_kept_without_the_pages_and_outlives_the_database(desk, tmp_path):
    id = await filed_letter(desk)
    await details.set_details(desk.service, [id], {}, ["Tax"])
    (pending,) = desk.service.archive.pending.glob("*.json")
    assert "pages" not in json.loads(pending.read_bytes())
    document, text = rebuilt(desk, tmp_path)
    assert (document.owner.labels, text) == (["Tax"], "Dear Ann, This is about apples.")


async def test_a_label_does_not_displace_a_correction_that_waits_to_be_filed(desk, tmp_path):
    id = await filed_letter(desk)
    await corrections.set_text(desk.service, id, 1, desk.store.pages.view(id, 1).text.replace("apples", "pears"), None)
    await details.set_details(desk.service, [id], {}, ["Tax"])
    document, text = rebuilt(desk, tmp_path)
    assert (document.owner.labels, text) == (["Tax"], "Dear Ann, This is about pears.")
