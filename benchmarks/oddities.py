"""Notices on three made years of a household's post, with planted cases. The post is digital, and read in full."""

import argparse
import asyncio
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf
from stdnum import iban

from scanward.daemon.config.loading import parse
from scanward.daemon.once import has_finished, submit, temporary_daemon
from scanward.daemon.service import oddities, questions

START, DAYS = date(2024, 1, 1), 3 * 365
# Each with its days between two bills, its usual amount, and how much that varies by chance and by season.
BILLERS = [
    ("Northfield Water Ltd", 91, 140, 0.1, 0.1),
    ("Eastgate Power plc", 30, 90, 0.1, 0.35),
    ("Hearth Gas Ltd", 30, 80, 0.15, 0.6),
    ("Signal Mobile Ltd", 30, 25, 0.2, 0),
    ("Fibreline Broadband Ltd", 30, 39, 0, 0),
    ("Oakhill Nursery Ltd", 30, 420, 0.05, 0),
    ("Anchor Insurance plc", 365, 510, 0.08, 0),
]
TRADES = ["Millbrook Dental Ltd", "Castle Garage Ltd", "Pipewell Plumbing Ltd"]
BANKS = ["Harbour Bank plc", "Meadow Savings Bank plc"]
PLANTED = {"other_account": 10, "duplicate": 8, "unusual_amount": 8, "statement_missing": 4}


@dataclass(frozen=True)
class Post:
    comes: date
    dated: date
    sender: str
    number: int
    total: float
    account: str
    planted: str | None = None

    def pdf(self) -> bytes:
        lines = [
            self.sender,
            f"{len(self.sender)} Mill Lane, Leeds",
            f"www.{self.sender.split()[0].lower()}.example",
            "",
        ]
        if self.sender in BANKS:
            lines += [
                "Account statement",
                f"Statement date: {self.dated:%d %B %Y}",
                f"Closing balance {self.total:.2f}",
            ]
        else:
            lines += ["Invoice", f"Invoice number: {self.number}", f"Invoice date: {self.dated:%d %B %Y}"]
            lines += [f"Total amount due: EUR {self.total:.2f}", f"IBAN: {self.account}"]
        with pymupdf.open() as pdf:
            pdf.new_page().insert_text((60, 70), lines, fontsize=11, lineheight=1.8)
            pdf.set_metadata({"creationDate": str(self.comes)})
            return pdf.tobytes()


def new_account(chance: random.Random) -> str:
    number = f"37040044{chance.randrange(10**10):010}"
    return f"DE{iban.calc_check_digits(f'DE00{number}')}{number}"


def ordinary_post(chance: random.Random) -> Iterator[Post]:
    def post(sender: str, day: int, total: float, account: str) -> Post:
        dated = START + timedelta(day)
        return Post(
            dated + timedelta(chance.randint(1, 5)), dated, sender, chance.randrange(10**6, 10**7), total, account
        )

    for sender, gap, usual, spread, season in BILLERS + [(bank, 30, 2000, 0.3, 0) for bank in BANKS]:
        account = new_account(chance)
        for day in range(chance.randrange(20), DAYS, gap):
            winter = abs(day % 365 - 182) / 91 - 1
            total = usual * (1 + season * winter) * chance.lognormvariate(0, spread) * 1.05 ** (day // 365)
            yield post(sender, day + chance.randint(-2, 2), total, account)
    for sender in TRADES:
        account = new_account(chance)
        for day in chance.sample(range(DAYS), 8):
            yield post(sender, day, 120 * chance.lognormvariate(0, 0.8), account)


def with_cases(chance: random.Random) -> list[Post]:
    """Cases are planted after the first year, so that there is a history."""
    every = sorted(ordinary_post(chance), key=lambda each: each.comes)
    later = [at for at, each in enumerate(every) if 365 < (each.dated - START).days < DAYS - 60]
    monthly = {sender for sender, gap, *_ in BILLERS if gap < 100}
    bills = chance.sample([at for at in later if every[at].sender in monthly], 26)
    for at in bills[:10]:
        every[at] = replace(every[at], account=new_account(chance), planted="other_account")
    for at in bills[10:18]:
        every.append(replace(every[at], comes=every[at].comes + timedelta(chance.randint(1, 20)), planted="duplicate"))
    for at in bills[18:]:
        every[at] = replace(every[at], total=every[at].total * chance.uniform(2.5, 5), planted="unusual_amount")
    statements = [at for at in later if every[at].sender in BANKS]
    for at in statements[3 :: len(statements) // 4][:4]:
        every[at] = replace(every[at], planted="statement_missing")
    return sorted(every, key=lambda each: each.comes)


async def notices(every: list[Post], folder: Path) -> Counter[tuple[str, bool]]:
    """Each code with whether it was planted. A missing statement counts where the one before it is asked about."""
    config, seen = parse({"ocr": {"server": "none"}}, None), set()
    expected, last_of = set(), {}
    async with temporary_daemon(config) as daemon:
        for at, post in enumerate(every):
            if post.planted == "statement_missing":
                expected.add((last_of[post.sender], post.planted))
                continue
            await oddities.notice_missing_statements(daemon.service, post.comes)
            seen |= {
                (each.id, asked.code) for each in questions.every_document(daemon.service) for asked in each.questions
            }
            (path := folder / f"{at}.pdf").write_bytes(post.pdf())
            documents = await submit(daemon, path)
            while not has_finished(daemon, documents):
                await asyncio.sleep(0.01)
            last_of[post.sender] = documents[0].id
            expected.add((documents[0].id, post.planted))
    return Counter((code, (id, code) in expected) for id, code in seen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    every = with_cases(random.Random(parser.parse_args().seed))
    with TemporaryDirectory() as folder:
        found = asyncio.run(notices(every, Path(folder)))
    for code, count in PLANTED.items():
        print(f"{code}: {found[code, True]} of {count} found, {found[code, False]} needless")
    needless = sum(count for (_, is_planted), count in found.items() if not is_planted)
    print(f"{needless} needless notices in {len(every) - PLANTED['statement_missing']} documents")


if __name__ == "__main__":
    main()
