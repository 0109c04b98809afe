"""Made papers of every sort that a household gets, laid out as forms are: sections of labels, values and prose."""

import datetime
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from made.naming import Naming, some_sort
from made.stationery import Pair, Stationery
from made.voice import Voice
from scanward.daemon.fields.known_senders import known_senders
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.fields.survey import RANKED
from scanward.daemon.model.fields import PAYMENT_DETAILS

# How often each kind is made. "none" is a form to fill in.
_KINDS = {
    "invoice": 10,
    "statement": 14,
    "payslip": 8,
    "tax form": 7,
    "policy": 13,
    "contract": 7,
    "certificate": 6,
    "medical": 9,
    "ticket": 4,
    "manual": 3,
    "report": 4,
    "notice": 6,
    "letter": 10,
    "quote": 2,
    "none": 4,
}
_MOSTLY_PROSE = ("letter", "notice", "contract", "manual")
_DATED_BY_THEIR_PERIOD = ("statement", "payslip")
# How often a kind has a date of its own, where that is not nearly always.
_DATED = {"policy": 0.65, "tax form": 0.1, "manual": 0, "statement": 0.6, "none": 0.5}


@cache
def _wordings() -> dict[str, dict[str, dict[str, list[str]]]]:
    data = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
    return {
        language: {kind: {part: text.split("|") for part, text in parts.items()} for kind, parts in kinds.items()}
        for language, kinds in data.items()
    }


class Form:
    """One document. `truth` has each field's fair values."""

    def __init__(self, voice: Voice) -> None:
        self.voice, self.chance = voice, voice.chance
        self.truth: dict[str, list[str]] = {field: [] for field in RANKED if field not in PAYMENT_DETAILS}
        self.paper = Stationery(voice, self.truth)
        wordings = _wordings()[voice.language]
        kinds = [kind for kind in _KINDS if kind in wordings]
        self.kind = self.chance.choices(kinds, [_KINDS[kind] for kind in kinds])[0]
        self.truth["kind"] = [] if self.kind == "none" else [self.kind]
        self.sort = some_sort(voice, None if self.kind == "none" else self.kind)
        self._general = wordings["any"]
        self._words = wordings[self.kind] | self._variety(wordings)
        self.date = voice.some_day()
        self._period = self._some_period()
        self._naming = Naming(voice, self.sort, self.truth)
        voice.shows_its_sign = voice.shows_its_sign or voice.often(0.7)
        self._write()
        if not self.truth["total"] or not voice.shows_its_sign:
            del self.truth["currency"]

    def _variety(self, wordings: dict[str, dict[str, list[str]]]) -> dict[str, list[str]]:
        """Give the words in which a card's statement, or one of refunds, differs from a bank's."""
        name = self.sort.name_in("en")
        if name.startswith("Credit card"):
            return wordings.get("card", {})
        return wordings["refund"] if name.startswith(("Explanation", "Remittance")) else {}

    def _some_period(self) -> tuple[datetime.date, datetime.date]:
        days = datetime.timedelta(days=1)
        if self.kind == "tax form":
            return datetime.date(self.date.year - 1, 1, 1), datetime.date(self.date.year - 1, 12, 31)
        if self.kind in ("policy", "contract", "certificate"):
            start = self.date + self.chance.randint(-20, 45) * days
            return start, start + self.chance.choice([182, 364, 365, 365, 730]) * days
        end = self.date - self.chance.choice([0, 0, 0, 1, 3, 6]) * days
        return end - self.chance.choice([13, 29, 30, 30, 90] if self.kind != "invoice" else [29, 30, 90]) * days, end

    def _pick(self, part: str) -> str:
        """Choose one of a part's entries, or now and then words that no file has."""
        entries = self._words.get(part) or self._general.get(part)
        if not entries or self.voice.often(0.06):
            return self.voice.item()
        return self.chance.choice(entries)

    def _label(self, part: str) -> str:
        return self.voice.cased(self._pick(part))

    def _other_day(self) -> str:
        days = self.chance.choice(
            [self.chance.randint(-40, -1), self.chance.randint(-900, 400), -self.chance.randint(4000, 25000)]
        )
        return self.voice.day(self.date + datetime.timedelta(days=days or -1))

    def _cents(self) -> int:
        cents = int(10 ** self.chance.uniform(2.8, 6))
        return self.chance.choice([cents, cents, cents - cents % 100, int(float(f"{cents:.0e}")) * 10])

    def _money(self, cents: int, *, is_total: bool = False) -> str:
        text = self.voice.amount(cents, is_total=is_total)
        return text.replace(".00", "") if self.kind == "policy" and self.voice.often(0.6) else text

    def _other_firm(self) -> str:
        if self.voice.often(0.3):
            return self.chance.choice(list(known_senders().values()))
        return self.voice.firm(self.voice.brand())

    def _sentence(self, text: str) -> str:
        values = {
            "firm": lambda: self.paper.named(self.paper.brand),
            "today": self._today,
            "person": lambda: self.paper.recipient,
            "other": self._other_firm,
            "date": self._other_day,
            "amount": lambda: self.voice.amount(self._cents(), is_total=True),
        }
        return text.format(**{name: value() for name, value in values.items() if f"{{{name}}}" in text})

    def _today(self) -> str:
        self.truth["date"] = [self.date.isoformat()]
        return self.voice.day(self.date)

    def _write(self) -> None:
        voice, paper = self.voice, self.paper
        own = self._own_details()
        later = [own.pop() for _ in range(len(own)) if self.kind not in _MOSTLY_PROSE and voice.often(0.2)]
        others = self._other_details(self.chance.randint(0, 1 if self.kind in _MOSTLY_PROSE else 4))
        details = own + others if voice.often(0.5) else self.chance.sample(own + others, len(own + others))
        if voice.often(0.15):
            paper.aside(self._label("remarks" if voice.often(0.5) else "sections"))
        self._head(details)
        blocks: list[Callable[[], None]] = [self._prose] * self.chance.randint(0, 2)
        if self.kind in _MOSTLY_PROSE:
            blocks += [self._prose] * self.chance.randint(1, 4)
        if self.kind != "letter":
            blocks += [self._details] * self.chance.randint(0, 3) + [self._amounts] * self.chance.randint(0, 2)
            blocks += [self._other_party] * self.chance.randint(0, 1)
        if self.kind == "statement":
            blocks += [self._entries] * self.chance.randint(0, 2)
        if "total" in self._words and voice.often(0.6 if self.kind == "ticket" else 0.93):
            blocks.append(self._total)
        if later:
            blocks.append(lambda: paper.pairs(later))
        for block in self.chance.sample(blocks, len(blocks)):
            if self.kind != "letter" and voice.often(0.6):
                paper.line(self._label("sections"), self.chance.choice([1, 1, 1.2, 1.4]))
            block()
            paper.space()
        if voice.often(0.3):
            paper.line(self._label("remarks"), self.chance.choice([0.8, 1, 1.3]))
        paper.close(None, signs=0.9 if self.kind == "letter" else 0.15)

    def _head(self, details: list[Pair]) -> None:
        voice, paper = self.voice, self.paper
        if self.kind == "letter":
            paper.head("", details)
            self._subject()
        elif voice.often(0.35):
            paper.head(self._naming.heading(paper.brand), details)
        else:
            labels = self._label("sender") if "sender" in self._words else "", self._label("person")
            paper.form_head(self._naming.heading(paper.brand), details, *labels)
        if self.kind == "letter" or voice.often(0.3 if self.kind in ("notice", "policy") else 0.04):
            paper.line(f"{voice.word('greeting').capitalize()} {paper.recipient.split()[-1]},")
        if "opening" in self._words and voice.often(0.6):
            paper.prose(self._sentence(self._pick("opening")))
        if voice.often(0.25 if self.truth["sender"] else 0.6):
            paper.prose(
                self._sentence(self.chance.choice(self._general["thanks"])), self._sentence(self._pick("sentences"))
            )

    def _subject(self) -> None:
        voice = self.voice
        if not voice.often(0.75):
            self._naming.leave_unheaded()
            return
        subject = self._naming.heading(self.paper.brand, 1) if not self.sort.is_general and voice.often(0.5) else ""
        if not subject:
            subject = self._pick("subjects")
            self.truth["title"] = [subject]
        label = f"{voice.label('subject')}: " if voice.often(0.45) else ""
        self.paper.line(label + subject, self.chance.choice([1, 1, 1.1, 1.4]))
        self.paper.space()

    def _own_details(self) -> list[Pair]:
        voice, pairs = self.voice, []
        if "date" in self._words and voice.often(_DATED.get(self.kind, 0.93)):
            is_bare = voice.often(0.75 if self.kind == "letter" else 0.15)
            pairs.append(("" if is_bare else self._label("date"), self._today()))
        if "reference" in self._words and voice.often(0.7):
            self.truth["reference"] = [voice.code(self.date.year)]
            pairs.append((self._label("reference"), self.truth["reference"][0]))
        if "period" in self._words and voice.often(0.3 if self.kind in ("contract", "certificate") else 0.85):
            pairs += self._period_details()
        return pairs

    def _period_details(self) -> list[Pair]:
        voice, (start, end) = self.voice, self._period
        if self.kind == "payslip" and voice.often(0.35):
            end = self.date.replace(day=28) + datetime.timedelta(days=4)
            end -= datetime.timedelta(days=end.day)
            self.truth["period"] = [f"{end.replace(day=1)}/{end}"]
            return [(self._label("period"), f"{languages()[voice.language]['months'][end.month - 1]} {end.year}")]
        self.truth["period"] = [f"{start}/{end}"]
        if self.kind == "tax form":
            return [(self._label("period") if voice.often(0.4) else "", str(start.year))]
        if self.kind in _DATED_BY_THEIR_PERIOD and not self.truth["date"]:
            self.truth["date"] = [end.isoformat()]
        if "start" in self._words and voice.often(0.35):
            return [(self._label("start"), voice.day(start)), (self._label("end"), voice.day(end))]
        labels = [self._label("period")] * 4 + [""]
        if self.truth["date"] == [end.isoformat()]:
            labels.append(self._label("date"))
        return [(self.chance.choice(labels), voice.period(start, end))]

    def _other_details(self, count: int) -> list[Pair]:
        voice = self.voice
        values: dict[str, Callable[[], str]] = {
            "dates": self._other_day,
            "numbers": lambda: voice.code(self.date.year),
            "texts": self._topic,
            "others": voice.person,
        }
        parts = [part for part in values if part in self._words or part in self._general]
        return [(self._label(part), values[part]()) for part in self.chance.choices(parts, k=count)]

    def _topic(self) -> str:
        """Give a few words, of which some are what the sort is about."""
        return self.voice.cased(" ".join(self._naming.some_word() for _ in range(self.chance.randint(1, 3))))

    def _details(self) -> None:
        self.paper.pairs(self._other_details(self.chance.randint(2, 6)))

    def _other_party(self) -> None:
        if "others" in self._words:
            for text in [self._label("others"), self._other_firm(), *self.voice.address()]:
                self.paper.line(text)

    def _prose(self) -> None:
        voice, sentences = self.voice, []
        for _ in range(self.chance.randint(1, 5)):
            source = self.chance.choice([self._words, self._words, self._general, None])
            if source:
                sentences.append(self._sentence(self.chance.choice(source["sentences"])))
            else:
                sentences.append(voice.sentence(self._naming.some_word(), voice.words(1, 4), self._naming.some_word()))
        self.paper.prose(*sentences)

    def _amounts(self) -> None:
        if "amounts" not in self._words:
            return
        columns = self.chance.choice([1, 1, 2, 3])
        rows = [(self._label("amounts"), self._cents()) for _ in range(self.chance.randint(1, 7))]
        if self.voice.often(0.3):
            self.paper.pairs([(label, self._money(cents)) for label, cents in rows])
            return
        for label, cents in rows:
            self.paper.row([label, *(self._money(cents * (1 + 6 * at)) for at in range(columns))])

    def _entries(self) -> None:
        start, end = self._period
        for days in sorted(self.chance.choices(range((end - start).days + 1), k=self.chance.randint(2, 12))):
            day = self.voice.day(start + datetime.timedelta(days=days))
            self.paper.row([f"{day}  {self._other_firm()}", self._money(self._cents()), self._money(self._cents())])

    def _total(self) -> None:
        """Write the total: after the parts that make it up, or in a box beside the day to pay by."""
        voice, paper = self.voice, self.paper
        parts = [self.chance.randint(500, 90_000) for _ in range(self.chance.randint(1, 5))]
        if self.kind == "policy" and voice.often(0.6):
            parts = [cents - cents % 100 for cents in parts]
        total = sum(parts)
        self.truth["total"], self.truth["currency"] = [f"{total / 100:.2f}"], [voice.currency]
        box = [(self._label("total"), self._money(total, is_total=True))]
        if "due" in self._words and voice.often(0.9):
            due = self.date + datetime.timedelta(days=self.chance.randint(10, 28))
            self.truth["due_date"] = [due.isoformat()]
            box.insert(self.chance.randrange(2), (self._label("due"), voice.day(due)))
        if self.kind == "payslip" and voice.often(0.6):
            paper.row([voice.label("gross"), self._money(total * 4 // 3), self._money(total * 9)])
            paper.row([self._label("amounts"), self._money(total * 4 // 3 - total), self._money(total * 2)])
            paper.row([*box[0], self._money(total * 7)])
            return
        if self.kind != "payslip" and voice.often(0.6):
            for cents in parts:
                paper.row([self._label("amounts") if self.kind == "policy" else self._topic(), self._money(cents)])
            paper.sum(self._label("total"), self._money(total, is_total=True))
            if len(box) == 1:
                return
        if "amounts" in self._words and voice.often(0.4):
            box.append((self._label("amounts"), self._money(self._cents())))
        paper.pairs(box)
