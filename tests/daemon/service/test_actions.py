"""An undo takes back the action that it names: all of it, and nothing else."""

from contextlib import suppress
from random import Random

import pytest
from support import post

from scanward.daemon.model.document import KeptFile
from scanward.daemon.model.errors import NotFound, Stale, Unavailable, UsageError
from scanward.daemon.model.settings import Rule
from scanward.daemon.service import arranging, details, many, notes, rules, trash, undo
from scanward.daemon.service.core import ActionInHand

LETTERS = [["Dear Ann,", f"This is about {word}."] for word in ("apples", "bees", "cats")]


async def act(desk, change, *arguments, user=None, **keywords):
    """Do something as one request does, and return the action's id."""
    action = ActionInHand()
    result = change(desk.service.asked_by(user, {}, action), *arguments, **keywords)
    if hasattr(result, "__await__"):
        await result
    await desk.settle()
    return action.id


async def take_back(desk, action, user=None):
    undone, _ = await undo.undo_action(desk.service.asked_by(user, {}), action)
    await desk.settle()
    return undone


async def test_a_second_undo_changes_nothing_and_later_changes_stay(desk):
    await desk.add(LETTERS[0])
    await act(desk, details.set_details, [1], {"title": "First"})
    labelling = await act(desk, details.set_details, [1], {"sender": "Bob"}, ["Tax"])
    await act(desk, details.set_details, [1], {"kind": "deed"}, ["Home"])
    assert "sender" in await take_back(desk, labelling)
    assert await take_back(desk, labelling) is None
    document = desk.json(1)
    assert [document[key] for key in ("title", "kind", "labels")] == ["First", "deed", ["Home"]]
    assert document["sender"] != "Bob"


async def test_an_action_that_a_later_one_builds_on_is_refused_for_all_its_documents(desk):
    for lines in LETTERS:
        await desk.add(lines)
    first = await act(desk, details.set_details, [1, 2, 3], {"title": "All"})
    await act(desk, details.set_details, [3], {"title": "Own"})
    with pytest.raises(Stale, match="document 3"):
        await take_back(desk, first)
    assert [desk.json(id)["title"] for id in (1, 2, 3)] == ["All", "All", "Own"]


async def test_an_answer_a_comments_removal_and_a_rules_removal_are_undone(desk):
    for _ in range(2):
        await desk.add(post.bill(1001))
    await act(desk, notes.add_comment, 1, "Rang them")
    await act(desk, rules.save, Rule("water", ["Home"]))
    before = desk.json(1)["comments"], desk.codes(2), rules.listed(desk.service)
    actions = [
        await act(desk, notes.remove_comment, 1, 1),
        await act(desk, notes.dismiss, 2, None),
        await act(desk, rules.remove, 1),
    ]
    assert (desk.json(1)["comments"], desk.codes(2), rules.listed(desk.service)) == ([], [], [])
    for action in actions:
        await take_back(desk, action)
    assert (desk.json(1)["comments"], desk.codes(2), rules.listed(desk.service)) == before


async def test_only_its_own_user_undoes_an_action(desk):
    await desk.add(LETTERS[0])
    action = await act(desk, trash.delete, 1, user="ann")
    with pytest.raises(NotFound):
        await take_back(desk, action, "bob")
    assert await take_back(desk, action, "ann") == "the deletion"


async def test_undoing_a_split_keeps_what_the_parts_were_given_and_pays_no_other_bill(desk):
    await desk.add(post.bill(1001), post.bill(7702, "63.10", -9, "Eastgate Power plc", post.POWER))
    split = await act(desk, arranging.split, 1, [2])
    await act(desk, details.set_details, [2], {"title": "Power", "paid": True}, ["Tax"])
    await act(desk, notes.add_comment, 2, "Rang them")
    await take_back(desk, split)
    whole = desk.json(1)
    assert [whole[key] for key in ("page_count", "title", "labels", "paid")] == [2, "Power", ["Tax"], False]
    own, added = (each["text"] for each in whole["comments"])
    assert own == "Rang them"
    assert "paid: yes" in added


async def test_a_split_whose_other_half_is_anothers_is_not_undone_and_says_so(desk):
    await desk.add(*LETTERS[:2])
    await act(desk, arranging.split, 1, [2], user="ann")
    async with desk.service.editing(2) as part:
        part.owner.details["owner"] = "bob"
    with pytest.raises(UsageError, match="another user's"):
        await undo.undo(desk.service.asked_by("ann", {}), 1)
    assert desk.json(1)["undo"] == "the arrangement of pages"


async def test_a_change_that_the_archive_cannot_take_is_refused_and_not_made(desk):
    await desk.add(LETTERS[0])
    archive = desk.service.archive
    archive.pending.touch()
    archive.settings.mkdir()
    for change, arguments in [(details.set_details, ([1], {"title": "Lost"})), (rules.save, (Rule("a", ["B"]),))]:
        with pytest.raises(Unavailable, match="nothing was changed"):
            await act(desk, change, *arguments)
    assert (desk.json(1)["undo"], rules.listed(desk.service)) == (None, [])


async def test_undoing_several_takes_back_the_last_step_of_each(desk):
    for _ in range(2):
        await desk.add(post.bill(1001))
    await act(desk, details.set_details, [1], {"paid": True})
    await act(desk, details.set_details, [2], {"title": "Mine"})
    await act(desk, undo.undo_last, [1, 2])
    assert [(desk.json(id)["paid"], desk.json(id)["owner_set"]) for id in (1, 2)] == [(False, [])] * 2


async def test_undoing_a_merge_gives_each_its_own_zips_back(desk):
    shared, own = (KeptFile(f"originals/{digit * 64}.zip", f"{digit}.zip") for digit in "12")
    await desk.add(LETTERS[0], kept_files=[shared])
    await desk.add(LETTERS[1], kept_files=[shared, own])
    await take_back(desk, await act(desk, arranging.merge, [1, 2]))
    assert [desk.service.document(id).arrival.kept_files for id in (1, 2)] == [[shared], [shared, own]]


def keep_of(desk, id):
    return desk.service.document(id).owner.details.get("keep")


# What the owner said of keeping the paper of two documents, and what then holds for the two as one.
KEEPING = [
    *[(None, False, None), (False, None, None), (False, False, False)],
    *[(False, True, True), (True, False, True), (None, True, True)],
]


async def say_keep(desk, *decisions):
    for id, keep in enumerate(decisions, 1):
        if keep is not None:
            await act(desk, details.set_details, [id], {"keep": keep})


@pytest.mark.parametrize(("first", "second", "whole"), KEEPING)
async def test_merged_paper_is_let_go_only_if_all_of_it_was(desk, first, second, whole):
    for letter in LETTERS[:2]:
        await desk.add(letter)
    await say_keep(desk, first, second)
    merge = await act(desk, arranging.merge, [1, 2])
    assert keep_of(desk, 1) is whole
    await take_back(desk, merge)
    assert (keep_of(desk, 1), keep_of(desk, 2)) == (first, second)


@pytest.mark.parametrize(("first", "second", "whole"), KEEPING)
async def test_paper_whose_split_is_undone_is_let_go_only_if_all_of_it_was(desk, first, second, whole):
    await desk.add(*LETTERS[:2])
    split = await act(desk, arranging.split, 1, [2])
    await say_keep(desk, first, second)
    await take_back(desk, split)
    assert keep_of(desk, 1) is whole


@pytest.mark.parametrize(("whole", "part"), [(True, True), (False, None)])
async def test_the_parts_of_kept_paper_are_kept(desk, whole, part):
    await desk.add(*LETTERS[:2])
    await say_keep(desk, whole)
    split = await act(desk, arranging.split, 1, [2])
    assert keep_of(desk, 2) is part
    await take_back(desk, split)
    assert keep_of(desk, 1) is whole


def as_seen(desk):
    shown = ("title", "labels", "comments", "paid", "page_count", "owner_set")
    alive = (each.id for each in desk.store.documents.every() if not each.owner.deleted)
    return {id: [desk.store.pages.first_words(id), *map(desk.json(id).get, shown)] for id in alive}


@pytest.mark.parametrize("seed", range(8))
async def test_any_actions_undone_from_the_last_lead_back_through_the_same_states(desk, seed):
    chance = Random(seed)
    for pages in (LETTERS, [post.bill(1001)], [post.bill(1001)], LETTERS[:1]):
        await desk.add(*pages)
    choices = [
        lambda ids: act(desk, details.set_details, ids, {"title": str(chance.random())}),
        lambda ids: act(desk, details.set_details, ids, {}, [chance.choice("ABC")], [chance.choice("ABC")]),
        lambda ids: act(desk, details.set_details, ids, {"paid": True}),
        lambda ids: act(desk, notes.add_comment, ids[0], str(chance.random())),
        lambda ids: act(desk, notes.remove_comment, ids[0], 1),
        lambda ids: act(desk, notes.dismiss, ids[0], None),
        lambda ids: act(desk, many.ACTIONS["delete"], ids[:1]),
        lambda ids: act(desk, arranging.merge, ids),
        lambda ids: act(desk, arranging.split, ids[0], [2]),
        lambda ids: act(desk, arranging.reorder, ids[0], [2, 1]),
    ]
    done = []
    for _ in range(25):
        before, ids = as_seen(desk), chance.sample(range(1, desk.store.documents.next_id()), 2)
        with suppress(UsageError, NotFound):
            if action := await chance.choice(choices)(ids):
                done.append((action, before))
    assert len(done) > 3
    for action, before in reversed(done):
        await take_back(desk, action)
        assert as_seen(desk) == before
