"""One debt, several papers."""

import csv
from contextlib import suppress
from decimal import Decimal
from random import Random
from statistics import median

import pytest
from support import post
from support.desk import desk_in

from scanward.daemon.export.tables import csv_of
from scanward.daemon.model.debt_papers import DebtPaper
from scanward.daemon.model.debts import Ledger
from scanward.daemon.model.errors import UsageError
from scanward.daemon.service import arranging, details, due, notes, payment, questions, trash
from scanward.daemon.service.listing import Listing
from scanward.daemon.service.undo import undo

BILL = post.bill(1001, dated=-30)


def reminder(number=1001, total="189.62", dated=-2):
    return post.bill(number, total, dated, heading="Payment reminder")


def statement(*rows):
    head = ["Harbour Bank plc", "Account statement", f"Statement date: {post.day(0):%d %B %Y}"]
    return [*head, "Opening balance 900.00", *rows, "Closing balance 710.38"]


def with_arrears(number, total, arrears, dated=-1):
    lines = [line for line in post.bill(number, total, dated) if "amount due" not in line]
    sums = [f"Total: EUR {total}", f"Previous balance: EUR {arrears}"]
    return [*lines[:6], *sums, f"Total due: EUR {Decimal(total) + Decimal(arrears)}", *lines[6:]]


async def refusal(desk, id):
    await details.confirm(desk.service, id)
    with pytest.raises(UsageError) as error:
        payment.code_of(desk.service, id)
    return str(error.value)


@pytest.mark.parametrize("papers", [(BILL, reminder()), (reminder(), BILL)])
async def test_a_reminder_is_due_in_the_place_of_its_bill_whichever_came_first(desk, papers):
    for lines in papers:
        await desk.add(lines)
    assert desk.due() == [(papers.index(reminder()) + 1, "189.62")]
    assert "in its place" in await refusal(desk, papers.index(BILL) + 1)


async def test_a_reminder_without_a_due_date_is_due_on_its_bills(desk):
    await desk.add(BILL)
    await desk.add([line for line in reminder() if "Due date" not in line])
    assert [(each["document"], each["day"]) for each in due.agenda(desk.service)["entries"]] == [
        (2, str(post.day(-16)))
    ]


async def test_a_bill_without_a_due_date_is_listed_and_a_far_one_is_not_due_yet(desk):
    await desk.add([line for line in BILL if "Due date" not in line])
    await desk.set(await desk.add(post.bill(1002, "50.00")), due_date=str(post.day(400)))
    agenda = due.agenda(desk.service)
    assert [(each["has_due_date"], each["later"]) for each in agenda["entries"]] == [(False, False), (True, True)]
    assert agenda["sums"] == {"EUR": "184.62"}


@pytest.mark.parametrize("number", [2002, 10011])
async def test_a_reminder_of_another_invoice_is_not_tied_by_its_amount(desk, number):
    await desk.add(BILL)
    await desk.set(await desk.add(reminder(number, "184.62")), paid=True)
    assert desk.due() == [(1, "184.62")]


async def test_a_reminder_of_a_paid_bill_is_a_question_and_has_no_code_until_that_is_answered(desk):
    await desk.set(await desk.add(BILL), paid=True)
    await desk.add(reminder())
    assert (desk.codes(2), desk.due()) == (["seems_paid", "reminder"], [(2, "189.62")])
    assert "question" in await refusal(desk, 2)
    await notes.dismiss(desk.service, 2, None)
    assert "EUR189.62" in payment.code_of(desk.service, 2)


@pytest.mark.parametrize(("paid", "undone"), [(1, 1), (1, 2), (2, 2)])
async def test_undoing_paid_takes_it_back_for_the_whole_debt(desk, paid, undone):
    await desk.add(BILL)
    await desk.add(reminder())
    await desk.set(paid, paid=True)
    assert desk.due() == []
    await undo(desk.service, undone)
    assert (desk.json(1)["paid"], desk.json(2)["paid"], desk.due()) == (False, False, [(2, "189.62")])


async def test_of_three_copies_one_counts_after_the_first_is_deleted(desk):
    for _ in range(3):
        await desk.add(BILL)
    await trash.delete(desk.service, 1)
    listed = await questions.documents(desk.service, Listing.parse([]))
    assert (desk.due(), listed["sums"], desk.codes(2)) == ([(2, "184.62")], {"EUR": "184.62"}, [])


async def test_a_copy_of_a_paid_bill_stays_paid_when_the_bill_is_deleted(desk):
    await desk.set(await desk.add(BILL), paid=True)
    await desk.add(BILL)
    await trash.delete(desk.service, 1)
    assert (desk.json(2)["paid"], desk.due()) == (True, [])


async def test_copies_that_name_different_accounts_have_no_code(desk):
    await desk.add(BILL)
    await desk.add(post.bill(1001, dated=-30, iban=post.POWER))
    assert "copies differ" in await refusal(desk, 1)


async def test_arrears_are_due_once_and_are_asked_about_if_they_were_paid(desk):
    await desk.add(BILL)
    await desk.add(with_arrears(1002, "100.00", "184.62"))
    assert desk.due() == [(2, "284.62")]
    await desk.set(1, paid=True)
    assert (desk.due(), desk.codes(2)) == ([(2, "284.62")], ["arrears_paid", "reminder"])
    await desk.set(2, amount_due="100")
    assert (desk.due(), desk.codes(2)) == ([(2, "100.00")], [])


@pytest.mark.parametrize(
    ("row", "is_asked"),
    [
        ("Northfield Water INV-1001 -184.62", True),
        ("Northfield Water INV 1001 -189.62", True),
        ("Northfield Water INV-1001 +184.62", False),
        ("Northfield Water refund INV-1001 184.62", False),
        ("Northfield Water INV-10011 -184.62", False),
    ],
)
async def test_a_statement_that_came_first_shows_a_payment_with_or_without_the_fee(desk, row, is_asked):
    for lines in (statement(row), BILL, reminder()):
        await desk.add(lines)
    assert ("seems_paid" in desk.codes(3)) == is_asked


@pytest.mark.parametrize(("shown", "is_asked"), [("120.00", True), ("1.20", False)])
async def test_a_total_without_cents_is_matched_by_its_value(desk, shown, is_asked):
    await desk.add(post.bill(1001, "120"))
    await desk.add(statement(f"Northfield Water INV-1001 -{shown}"))
    assert ("seems_paid" in desk.codes(1)) == is_asked


async def test_another_account_is_warned_of_however_many_letters_came_between(desk):
    await desk.add(BILL)
    for number in range(45):
        await desk.add([*BILL[:3], "Dear customer,", f"This is our newsletter {number}."])
    forged = await desk.add(post.bill(1002, iban=post.POWER))
    assert desk.codes(forged) == ["other_account"]


async def test_a_bill_that_is_not_due_says_why_with_its_own_words(desk):
    sentence = "We will collect this amount by direct debit."
    collected = desk.json(await desk.add(post.bill(1001, more=[sentence])))
    assert (collected["paid"], collected["amount_due"], desk.due()) == (None, "184.62", [])
    assert sentence in collected["why_not_due"]
    assert collected["warnings"] == [collected["why_not_due"]]
    assert "60 days" in desk.json(await desk.add(post.bill(1002, dated=-90)))["why_not_due"]
    await desk.set(1, paid=False)
    assert (desk.json(1)["why_not_due"], desk.due()) == (None, [(1, "184.62")])


async def test_the_amount_due_follows_a_corrected_total_unless_it_is_another(desk):
    await details.confirm(desk.service, await desk.add(BILL))
    await desk.add(with_arrears(1002, "100.00", "7.00"))
    for id in (1, 2):
        await desk.set(id, total="90")
    assert desk.due() == [(1, "90.00"), (2, "107.00")]


async def test_later_instalments_remind_once_the_first_is_paid(desk):
    plan = [f"Instalment due {post.day(days):%d %B %Y} EUR 100.00" for days in (10, 40, 70)]
    await desk.add([*(line for line in post.bill(1001, "300.00") if "Due date" not in line), *plan])
    assert desk.due() == [(1, "100.00")]
    await desk.set(1, paid=True)
    assert [(each["field"], each["day"]) for each in due.agenda(desk.service)["entries"]] == [
        ("Instalment 2 of 3", str(post.day(40))),
        ("Instalment 3 of 3", str(post.day(70))),
    ]


async def test_only_what_is_paid_or_owed_is_summed_and_the_csv_adds_up_to_the_same(desk):
    for lines in (BILL, BILL, reminder(), post.bill(7, "20.00", heading="Credit note"), statement()):
        await desk.add(lines)
    await desk.set(5, total="710.38", currency="EUR")
    for query, expected in [([], "164.62"), ([("unpaid", "1")], "189.62")]:
        listing = Listing.parse(query)
        rows = csv.DictReader(csv_of(questions.every_listed(desk.service, listing)))
        assert (await questions.documents(desk.service, listing))["sums"] == {"EUR": expected}
        assert sum(Decimal(row["counted"] or 0) for row in rows) == Decimal(expected)


async def test_a_senders_amounts_follow_the_dates_and_a_credit_is_negative(desk):
    for lines in (post.bill(1, "5.00", -50), BILL, post.bill(7, "20.00", heading="Credit note")):
        await desk.add(lines)
    listing = Listing.parse([("sender_is", "Northfield Water"), ("since", str(post.day(-40)))])
    assert [each["total"] for each in questions.amounts(desk.service, listing)["amounts"]] == ["184.62", "-20.00"]


async def test_all_bills_are_listed_and_the_work_for_one_more_does_not_grow(desk):
    """The work is counted in steps of SQLite's machine, which do not depend on the clock."""
    model = desk.service.document(await desk.add(BILL))
    steps = []
    for id in range(2, 521):
        model.id, model.found.reference = id, f"INV-{id}"
        steps.append(0)
        desk.store.connection.raw.set_progress_handler(lambda: steps.append(steps.pop() + 1), 10)
        desk.service.commit(model)
    assert len(desk.due()) == 520
    assert median(steps[-50:]) <= 1.2 * median(steps[50:100])


async def test_a_reminder_without_a_date_leads_no_demands_in_a_circle(desk):
    await desk.add(reminder(total="10.00", dated=-40))
    await desk.add(with_arrears(1002, "20.00", "10.00", dated=-5))
    await desk.add([*reminder(total="10.00"), "Also open: INV-1002"])
    await desk.set(3, date=None)
    assert [id for id, _ in desk.due()] == [3]


POST = [
    BILL,
    BILL,
    BILL,
    reminder(),
    reminder(total="194.62", dated=-1),
    reminder(2002, "184.62"),
    post.bill(1002, "184.62", -20),
    with_arrears(1003, "50.00", "184.62"),
    post.bill(1001, "63.10", -9, "Eastgate Power plc", post.POWER),
    statement("Northfield Water INV-1001 -184.62", "Eastgate INV-1001 +63.10"),
]


def worked_out_afresh(desk):
    alive = [each for each in desk.store.documents.every() if not each.owner.deleted]
    papers = [DebtPaper.of(each, desk.store.pages.first_words) for each in alive]
    standings = {}
    for owner in ("ann", None):
        standings |= Ledger(each for each in papers if each.owner in (None, owner)).standings()
    return standings


@pytest.mark.parametrize("seed", range(6))
async def test_after_any_actions_the_debts_are_those_of_the_documents_as_they_are(desk, seed):
    chance, service = Random(seed), desk.service
    waiting = chance.sample(POST, len(POST))

    async def arrive(*_):
        if waiting:
            await desk.add(waiting.pop(), owner=chance.choice([None, None, None, "ann"]))

    actions = [
        *[arrive] * 4,
        lambda id, _: desk.set(id, paid=chance.random() < 0.7),
        lambda id, _: trash.delete(service, id),
        lambda id, _: trash.undelete(service, id),
        lambda id, other: arranging.merge(service, [id, other]),
        lambda id, _: arranging.split(service, id, [2]),
        lambda id, _: notes.dismiss(service, id, None),
        *[lambda id, _: undo(service, id)] * 2,
    ]
    await arrive()
    for _ in range(60):
        with suppress(UsageError):
            await chance.choice(actions)(*chance.choices(range(1, desk.store.documents.next_id()), k=2))
        await desk.settle()
        stored = {each.id: each.standing for each in desk.store.documents.every() if not each.owner.deleted}
        assert stored == worked_out_afresh(desk)


async def test_the_order_of_arrival_does_not_matter(tmp_path):
    outcomes = []
    for seed in range(6):
        with desk_in(tmp_path / str(seed)) as desk:
            order = Random(seed).sample(POST, len(POST))
            for lines in order:
                await desk.add(lines)
            entries = due.agenda(desk.service)["entries"]
            outcomes.append(sorted((order[each["document"] - 1], each["day"], each["amount_due"]) for each in entries))
    assert all(outcome == outcomes[0] for outcome in outcomes)
    assert sorted(amount for _, _, amount in outcomes[0]) == ["184.62", "194.62", "234.62", "63.10"]
