"""A real client of paperless-ngx."""

import datetime

import pytest
from pypaperless import Paperless
from pypaperless.exceptions import InitializationError, JsonResponseWithError
from support import paper, post
from support.household import PASSWORD, User


async def test_pypaperless_signs_in_uploads_finds_edits_and_deletes(home):
    ann, url = User(home.start(), "ann"), f"http://127.0.0.1:{home.port}"
    ann.add("letter.pdf", paper.letter("apples"))
    stranger = Paperless(url, "wrong")
    with pytest.raises(InitializationError):
        await stranger.initialize()
    await stranger.close()
    async with Paperless(url, await Paperless.generate_api_token(url, "ann", PASSWORD)) as client:
        matching = {"match": "", "matching_algorithm": 0, "is_insensitive": True}
        tag = await client.tags.draft(name="Tax", color="#112233", is_inbox_tag=False, **matching).save()
        sender = await client.correspondents.draft(name="Waterworks", **matching).save()
        draft = client.documents.draft(document=post.pdf(post.bill(1001)), filename="b.pdf", title="Water", tags=[tag])
        task = await draft.save()
        ann.finished(2)
        assert ((await client.tasks(task)).status.value, (await client.tasks(task)).related_document) == ("SUCCESS", 2)
        assert (await client.tasks(await draft.save())).status.value == "FAILURE"

        assert [each.title async for each in client.documents.search("northfield")] == ["Water"]
        async with client.documents.reduce(tags__id__all=tag, page_size=1):
            assert await client.documents.all() == [2]
        async with client.documents.reduce(ordering="-id", page_size=1):
            assert [each.id async for each in client.documents] == [2, 1]
        document = await client.documents(2)
        assert (document.created_date, "184.62" in document.content) == (post.day(-5), True)
        assert (await document.get_download()).content.startswith(b"%PDF")
        assert (await document.get_thumbnail()).content_type == "image/jpeg"
        assert (await document.get_metadata()).original_filename == "b.pdf"

        document.title, document.correspondent, document.created = "Renamed", sender, datetime.datetime(2025, 3, 1)
        await document.update()
        await document.update(only_changed=False)
        note, _ = await document.notes.draft(note="Paid in cash").save()
        own = ann.api("documents/2")
        assert [own[key] for key in ("title", "sender", "date", "owner")] == [
            "Renamed",
            "Waterworks",
            "2025-03-01",
            "ann",
        ]
        assert (own["owner_set"], own["labels"]) == (["date", "labels", "sender", "title"], ["Tax"])
        assert [(each["id"], each["text"], each["author"]) for each in own["comments"]] == [
            (note, "Paid in cash", "ann")
        ]
        await (await document.notes())[0].delete()
        assert ann.api("documents/2")["comments"] == []

        document.archive_serial_number = 7
        with pytest.raises(JsonResponseWithError, match="cannot keep"):
            await document.update()
        assert (await client.tags(tag)).color == "#112233"
        assert [each async for each in client.storage_paths] == [each async for each in client.workflows] == []
        assert (await client.status()).database.type == "sqlite"
        assert await document.delete()
        assert [each.id async for each in client.documents] == [1]
