"""Only a document that is one paper teaches who a sender is."""

from support import post

from scanward.daemon.pipeline.catching_up import update_fields
from scanward.daemon.service import arranging, details


def water(number):
    return [*post.bill(number), "Tel 0113 496 0101"]


def power(number):
    return [*post.bill(number, "63.10", -9, "Eastgate Power plc", post.POWER), "Tel 0113 496 0202"]


async def test_a_merge_teaches_no_sender(desk):
    for lines in (water(1), power(2)):
        await desk.add(lines)
    await arranging.merge(desk.service, [1, 2])
    await desk.settle()
    await desk.set(1, sender="Various")
    assert [desk.json(await desk.add(lines))["sender"] for lines in (power(3), water(4))] == [
        "Eastgate Power plc",
        "Northfield Water Ltd",
    ]
    assert details.same_source(desk.service, 1) == []


async def test_a_stack_gives_its_first_sender_to_none_of_its_parts_nor_to_their_next_bills(desk):
    await desk.set(await desk.add(water(1), power(2)), sender="Northfield Water")
    assert desk.json(await desk.add(power(3)))["sender"] == "Eastgate Power plc"
    _, part = await arranging.split(desk.service, 1, [2])
    await desk.settle()
    assert desk.json(part)["sender"] == desk.json(await desk.add(power(4)))["sender"] == "Eastgate Power plc"


async def test_two_senders_that_print_one_heading_are_not_one_source(desk):
    def policy(name):
        return ["Declarations Page", "Policy period 2026 to 2027", f"underwritten for you by {name} since 1921"]

    for name in ("thornbury mutual", "ravenscar assurance"):
        await desk.add(policy(name))
    for id in (1, 2):
        async with desk.service.changing(id) as document:
            document.found.source_keys = ["head:declarationspage"]
    await desk.set(1, sender="Thornbury Mutual")
    assert details.same_source(desk.service, 1) == []
    assert desk.json(await desk.add(policy("ravenscar assurance")))["sender"] != "Thornbury Mutual"


async def test_a_sender_that_an_earlier_release_learnt_from_a_stack_is_put_right(desk):
    stack, pupil = await desk.add(water(1), power(2)), await desk.add(power(3))
    async with desk.service.changing(stack) as document:
        document.found.source_keys += desk.service.document(pupil).found.source_keys
        document.progress.is_up_to_date = False
    async with desk.service.changing(pupil) as document:
        document.found.sender = "Northfield Water Ltd"
        del document.found.evidence["sender"]
        document.progress.is_up_to_date = False
    while work := desk.store.queue.next("update"):
        await update_fields(desk.tools, work)
    await desk.settle()
    assert desk.json(pupil)["sender"] == "Eastgate Power plc"
