"""A query finds the same wherever it is used, and what holds one follows a change of name."""

from random import Random

import pytest
from support import paper, post

from scanward.daemon.basics.terms import Term, groups_in, joined, written
from scanward.daemon.model.errors import UsageError
from scanward.daemon.model.settings import OwnField, Rule
from scanward.daemon.service import details, own_fields, preferences, questions, rules, trash
from scanward.daemon.service.listing import Listing


def found(desk, query):
    return sorted(questions.every_id(desk.service, Listing.parse([("q", query)], "DMY")))


async def add_from(desk, *senders):
    for sender in senders:
        await desk.set(await desk.add(["A letter"]), sender=sender)


def test_a_term_that_is_written_is_read_back_as_it_was():
    chance = Random(4)
    for _ in range(500):
        value = "".join(chance.choices('ab =:"„-*', k=chance.randint(1, 8)))
        term = Term(value, chance.choice(["label", "sender", "has"]), chance.random() < 0.5, chance.random() < 0.5)
        ((first,), (second,)) = groups_in(written([[term], [Term("word")]]))
        assert (first[:4], second) == (term[:4], Term("word"))


async def test_a_whole_name_a_flag_and_the_trash_are_terms(desk):
    await add_from(desk, "Nordlicht", "Nordlicht Energie")
    bill = await desk.add(post.bill(1001))
    assert (found(desk, "sender:nordlicht"), found(desk, 'sender:="Nordlicht"')) == ([1, 2], [1])
    assert (found(desk, "is:unpaid"), found(desk, "-is:unpaid"), found(desk, "is:trash")) == ([bill], [1, 2], [])
    with pytest.raises(UsageError, match="unpaid"):
        found(desk, "is:late")


async def test_a_code_with_short_parts_is_found_only_whole(desk):
    await desk.add(["Your new 2026 tariff: 4 kW 20 hours"])
    form = await desk.add(["Form W-2 Wage and Tax Statement"])
    assert found(desk, "W-2") == [form]


async def test_a_field_of_the_owners_is_found_renamed_and_removed(desk):
    preferences.define_field(desk.service, OwnField("Warranty ends", "date"))
    await desk.add(["A letter"])
    await desk.set(id := await desk.add(["A toaster"]), custom={"Warranty ends": "2027-03-01"})
    for query in ('has:"warranty ends"', "warranty", "1.3.2027", "01/03/2027", "2027-03-01", '"1 March 2027"'):
        assert found(desk, query) == [id], query
    preferences.save_search(desk.service, "Mine", 'has:"Warranty ends"')
    assert await own_fields.rename(desk.service, "Warranty ends", "Guarantee") == [id]
    assert desk.json(id)["custom"] == {"Guarantee": "2027-03-01"}
    assert preferences.fields(desk.service) == [{"name": "Guarantee", "type": "date", "reminds": False}]
    assert found(desk, preferences.searches(desk.service)[0]["query"]) == [id]
    await own_fields.remove(desk.service, "Guarantee")
    assert (desk.json(id)["custom"], own_fields.names(desk.service), found(desk, "guarantee")) == ({}, [], [])


@pytest.mark.parametrize("query", ['sender:="Nordlicht"', "sender:nord", "-sender:nord", "label:Tax OR sender:sued"])
async def test_a_saved_search_finds_the_same_after_a_rename(desk, query):
    await add_from(desk, "Nordlicht", "Nordlicht Energie", "Suedwind")
    await desk.set(2, labels=["Tax"])
    preferences.save_search(desk.service, "Mine", query)
    before = found(desk, query)
    await details.rename(desk.service, "sender", "Nordlicht", "Polar")
    await details.rename(desk.service, "label", "Tax", 'The "tax" office')
    assert found(desk, preferences.searches(desk.service)[0]["query"]) == before


async def test_a_rule_gives_what_has_been_renamed_a_title_and_may_ask_what_is_unpaid(desk):
    await desk.set(await desk.add(["A letter"]), labels=["Bills"])
    rules.save(desk.service, rules.drafted(desk.service, Rule("is:unpaid", ["Bills"], title="To pay: {title} {total}")))
    await details.rename(desk.service, "label", "Bills", "Open")
    bill = desk.json(await desk.add(post.bill(1001)))
    assert bill["labels"] == ["Open"] and bill["title"].startswith("To pay: ") and bill["title"].endswith(" 184.62")
    assert rules.preview(desk.service, rules.stored(desk.service, 1)) == {"matches": 1, "changes": []}


async def test_a_new_kind_brings_its_own_fields(desk):
    id = await desk.add(["Corner Shop", "Receipt", "12 March 2026", "Total 12.00", "Terms: 14 days net"])
    await desk.set(id, kind="receipt")
    await desk.settle()
    as_a_receipt = desk.json(id)["due_date"]
    await desk.set(id, kind="invoice")
    await desk.settle()
    assert (as_a_receipt, desk.json(id)["due_date"], desk.json(id)["kind"]) == (None, "2026-03-26", "invoice")


def test_a_rule_is_tried_changed_and_applied_by_command(home):
    before = home.start().add("a.pdf", paper.digital(paper.BILL))
    tried = home.run("rule", "add", "water", "--title", "Water {year}", "--dry-run").stdout
    assert "title Water 2026" in tried and "would change 1" in tried and home.api("rules")["rules"] == []
    home.run("rule", "add", "gas", "--label", "Home")
    home.run("rule", "edit", 1, "--query", "water", "--title", "Water {year}")
    assert "labels Home" in home.run("rule", "apply", 1, "--dry-run").stdout
    assert home.finished(1) == before
    home.run("rule", "apply", 1)
    assert (home.finished(1)["title"], home.finished(1)["labels"]) == ("Water 2026", ["Home"])
    assert home.api("rules/1", "PATCH", 400, title="{colour}")["field"] == "title"


@pytest.mark.parametrize("loses_the_database", [False, True])
def test_names_keep_their_ids_and_what_is_new_stays_so_through_a_reindex(home, loses_the_database):
    home.start()
    for word in ("apples", "pears", "plums"):
        home.add(f"{word}.pdf", paper.letter(word))
    home.api("documents/3", "PATCH", labels=["First"])
    home.api("documents/1", "PATCH", labels=["Second"])
    before = home.api("names"), home.api("documents/ids?new=1")
    home.stop()
    if loses_the_database:
        home.remove_database()
    home.run("reindex")
    assert (home.start().api("names"), home.api("documents/ids?new=1")) == before
    assert before[1] == {"ids": [2]}


async def test_a_rename_reaches_everyones_searches_for_the_household_and_tells_nothing_of_a_private_document(desk):
    ann, bob = (desk.service.asked_by(user, {}) for user in ("ann", "bob"))
    shared, private = await desk.add(["A letter"]), await desk.add(["Her letter"], owner="ann")
    for id, sender in ((shared, "Gas Ltd"), (private, "Some Clinic")):
        await desk.set(id, labels=["Tax"], sender=sender)
    preferences.save_search(ann, "Hers", "label:Tax")
    rules.save(bob, rules.drafted(bob, Rule("sender:clinic", ["Health"]), for_household=True))
    await details.rename(ann, "sender", "Some Clinic", "Dr Weber")
    await details.rename(bob, "label", "Tax", "Taxes")
    assert rules.listed(bob)[0]["query"] == "sender:clinic"
    assert found(desk, preferences.searches(ann)[0]["query"]) == [shared, private]


async def test_a_field_that_another_user_renames_goes_on_reminding_in_a_private_document(desk):
    preferences.define_field(desk.service, OwnField("Ends", "date", reminds=True))
    await desk.set(await desk.add(["Her lease"], owner="ann"), custom={"Ends": str(post.day(9))})
    await own_fields.rename(desk.service.asked_by("bob", {}), "Ends", "Expires")
    assert len(desk.due("ann")) == 1


async def test_a_rule_sees_what_an_earlier_one_gave_and_cannot_ask_for_what_is_known_later(desk):
    for rule in (Rule("water", ["Home"]), Rule("label:Home", ["Tax"])):
        rules.save(desk.service, rules.drafted(desk.service, rule))
    assert desk.json(await desk.add(post.bill(1001)))["labels"] == ["Home", "Tax"]
    with pytest.raises(UsageError, match="paper:shred"):
        rules.drafted(desk.service, Rule("paper:shred", ["Gone"]))


def test_searches_are_joined_without_running_into_each_other():
    assert joined(['"hearing', "heating OR", "label:Tax", "label:Tax"]) == '"hearing" heating label:Tax'


async def test_a_word_in_the_trash_is_not_respelled_as_one_outside_it(desk):
    await desk.add(["The hearing"])
    await trash.delete(desk.service, await desk.add(["The heating"]))
    assert questions.respelled(desk.service, Listing.parse([("q", "is:trash heating")])) is None
