"""What a made bill says after its total: what is left to pay, and how that is paid."""

import datetime
import tomllib
from functools import cache
from pathlib import Path

from made.stationery import Stationery
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.fields import ALREADY_PAID, DIRECT_DEBIT

_MEANS = {"collected": DIRECT_DEBIT, "paid": ALREADY_PAID}


@cache
def _sentences() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("payment_sentences.toml").read_text(encoding="utf-8"))


class Settling:
    """Writes the lines that lead from a bill's `total` to what is `due`, both in cents."""

    def __init__(self, paper: Stationery, date: datetime.date, total: int) -> None:
        self._paper, self._voice, self._chance = paper, paper.voice, paper.chance
        self._date = date
        self._total = total
        self.due = total

    def deposit(self) -> None:
        """One or two payments were made beforehand. Some bills leave the subtraction to their reader."""
        voice = self._voice
        part = self._part()
        payments = self._chance.choice([[part], [part], [part], [part // 2, part // 3], [self._total], [0]])
        for cents in payments:
            cues = self._chance.choice([("paid",), ("deposit",), ("less", "deposit"), ("less", "paid")])
            cues = self._chance.choice([cues, cues, (*cues, "cash"), ("done", "paid"), ("paid", "card")])
            label = voice.label(*cues)
            if voice.often(0.25):
                label += f" {self._day(-40, -1)}"
            self._change(label, -cents, shows_minus=voice.often(0.5))
        if voice.often(0.85):
            self._remainder()

    def credit(self) -> None:
        """The account was in credit, perhaps by more than the total."""
        cues = self._chance.choice([("refund",), ("less", "refund"), ("earlier", "refund"), ("credit_note",)])
        cents = self._total + self._part() if self._voice.often(0.1) else self._part()
        self._change(self._voice.label(*cues), -cents, shows_minus=self.due < cents or self._voice.often(0.7))
        self._remainder()

    def arrears(self) -> None:
        """An earlier bill was paid in full, in part or not at all."""
        voice = self._voice
        earlier = int(abs(self._total) * self._chance.uniform(0.3, 3)) + 100
        self._change(voice.label(*self._chance.choice([("earlier", "balance"), ("earlier",)])), earlier)
        if voice.often(0.5):
            paid = self._chance.choice([earlier, earlier, earlier // 2])
            self._change(f"{voice.label('paid')} {self._day(-30, -3)}", -paid, shows_minus=voice.often(0.85))

    def balance(self) -> None:
        """The line that ends `arrears`."""
        self._remainder()

    def other_amounts(self) -> None:
        """Amounts that look payable, and are not what is due."""
        voice, paper = self._voice, self._paper
        if self.due <= 0:
            return
        if voice.often(0.08):
            label = f"{voice.label('payable')} {voice.word('late')} {self._day(14, 30)}"
            paper.sum(label, voice.amount(self.due + max(self.due // 10, 500)))
        if voice.often(0.08):
            label = f"{voice.label(self._chance.choice(['due', 'payable']))} {self._day(3, 9)} 2%"
            paper.sum(f"{label} {voice.word('discount', 2)}", voice.amount(self.due - self.due // 50))
        if voice.often(0.05):
            paper.sum(voice.label("instalment", "paid"), voice.amount(self.due // 10))

    def say(self, what: str, day: str | None = None) -> None:
        """Write a sentence of one of the groups in payment_sentences.toml."""
        voice, paper = self._voice, self._paper
        sentence = self._chance.choice(_sentences()[voice.language][what]).format(
            amount=voice.amount(self.due, is_total=True),
            small=voice.amount(self._part() // 2, is_total=True),
            zero=voice.amount(0),
            day=day or (self._day(-9, 0) if what == "paid" else self._day(5, 20)),
            phone=voice.fake.phone_number(),
            site=voice.site(paper.brand),
            code=voice.code(self._date.year),
            digits=voice.fake.numerify("####"),
        )
        before = [voice.sentence(voice.words(2, 7))] if voice.often(0.2) and sentence.endswith(".") else []
        if not before and ":" not in sentence and voice.often(0.2):
            before = [voice.label(self._chance.choice(["within", "paid", "heading"])) + ":"]
        paper.prose(*before, self._varied(sentence))
        if what in _MEANS:
            paper.truth["payment_means"] = [_MEANS[what]]

    def _varied(self, sentence: str) -> str:
        """Put in a word of no meaning, so that a sentence is known by its cues and not by its length."""
        words = sentence.split()
        if len(words) > 4 and self._voice.often(0.5):
            words.insert(self._chance.randrange(1, len(words)), self._voice.some_word())
        return " ".join(words)

    def _change(self, label: str, cents: int, *, shows_minus: bool = True) -> None:
        self._paper.sum(label, self._voice.amount(cents if shows_minus else abs(cents)))
        self.due += cents

    def _remainder(self) -> None:
        voice = self._voice
        cues = self._chance.choice([("payable",)] * 6 + [("balance",), ("current", "balance"), ("total", "due")])
        self._paper.sum(voice.label(*cues), voice.amount(self.due, is_total=True))

    def _part(self) -> int:
        part = int(abs(self._total) * self._chance.uniform(0.1, 0.8))
        return part - part % self._chance.choice([1, 100, 1000]) or 100

    def _day(self, least: int, most: int) -> str:
        return self._voice.day(self._date + datetime.timedelta(days=self._chance.randint(least, most)))

    @property
    def amount_due(self) -> str:
        return Amount.of_cents(self.due).decimal
