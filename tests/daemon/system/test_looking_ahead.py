from support import in_process, post

from scanward.daemon.config.loading import load
from scanward.daemon.once import idle_daemon
from scanward.daemon.system.schedule import Upkeep


def statement(days_ago):
    rows = ["Harbour Bank plc", "Account statement", f"Statement date: {post.day(-days_ago):%d %B %Y}"]
    return post.pdf([*rows, "Opening balance 900.00", "Closing balance 710.38"])


def looked_ahead(home):
    async def look():
        async with idle_daemon(load(home.config)) as daemon:
            await Upkeep(daemon.service, daemon.upkeep_pool)._look_ahead()
            return daemon.service.notices.due

    return in_process.on_loop(look()).result()


def test_a_due_date_of_the_household_is_told_of_once_and_a_late_statement_is_a_question(home):
    home.run("user", "add", "ann", "--password-stdin", input="open sesame\n")
    files = {"soon.pdf": post.pdf(post.bill(1001, dated=-12)), "later.pdf": post.pdf(post.bill(1002, "20.00"))}
    files |= {f"{days}.pdf": statement(days) for days in (145, 115, 85, 55)} | {
        "hers.pdf": post.pdf(post.bill(3, "7.00", -13))
    }
    home.start()
    for count, (name, content) in enumerate(files.items(), 1):
        (home.root / name).write_bytes(content)
        home.run("add", name, *["--owner", "ann"] * (name == "hers.pdf"))
        home.wait(lambda count=count: home.json("status")["documents"]["done"] == count)
    home.stop()
    home.configure(notify={"urls": ["json://127.0.0.1:9"]})
    assert [each.split(":")[0] for each in looked_ahead(home)] == [f"{post.day(2)} Pay 184.62 EUR"]
    assert looked_ahead(home) == []
    assert [each["code"] for each in home.json("show", 6)["findings"]] == ["statement_missing"]
