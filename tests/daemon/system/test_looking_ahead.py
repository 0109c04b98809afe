import json
from datetime import datetime, timedelta

from support import post


def statement(days_ago):
    rows = ["Harbour Bank plc", "Account statement", f"Statement date: {post.day(-days_ago):%d %B %Y}"]
    return post.pdf([*rows, "Opening balance 900.00", "Closing balance 710.38"])


def look_ahead_at_next_start(home):
    (home.state / "upkeep.json").write_text(json.dumps({"Looking ahead": str(datetime.now() - timedelta(2))}))


def has_told_all(home):
    last_run = json.loads((home.state / "upkeep.json").read_text())["Looking ahead"]
    return last_run[:10] == str(post.day(0)) and not is_owed(home)


def is_owed(home):
    return "due notice" in home.json("status")["work"]


def told(receiver):
    lines = [line for each in receiver.messages if "due" in each["title"] for line in each["message"].split("\n")]
    return [line.split(":")[0] for line in lines]


def test_a_due_date_of_the_household_is_told_of_once_and_a_late_statement_is_a_question(home, receiver):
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
    home.configure(notify={"urls": [receiver.url]})
    for _ in range(2):
        look_ahead_at_next_start(home)
        home.start().wait(lambda: has_told_all(home))
        home.stop()
    assert told(receiver) == [f"{post.day(2)} Pay 184.62 EUR"]
    assert [each["code"] for each in home.json("show", 6)["findings"]] == ["statement_missing"]


def test_a_notice_that_is_refused_is_sent_until_it_arrives_also_after_a_restart(home, receiver):
    home.start().add("late.pdf", post.pdf(post.bill(1001, dated=-15)))
    home.stop()
    receiver.status = 503
    look_ahead_at_next_start(home.configure(notify={"urls": [receiver.url]}))
    home.start().wait(lambda: receiver.refused >= 2)
    home.stop()
    receiver.status = 200
    home.start().wait(lambda: has_told_all(home))
    assert told(receiver) == [f"{post.day(-1)} Pay 184.62 EUR"]
