"""Made post of each kind, with the values that its fields should have."""

import datetime
from collections.abc import Callable

from made.naming import Naming, some_sort
from made.settling import Settling
from made.stationery import Pair, Stationery
from made.voice import Voice
from scanward.daemon.basics.iban import compact
from scanward.daemon.fields.currencies import SIGNS
from scanward.daemon.fields.kinds import CUES
from scanward.daemon.fields.survey import RANKED
from scanward.daemon.model.amount import cents_of
from scanward.daemon.model.fields import CREDIT_NOTE, DIRECT_DEBIT

_TAX_RATES = (5, 6, 7, 8, 10, 13, 19, 20, 21, 22, 23, 25)
# How often each kind is made. "scrap" is a few lines of no kind.
_KINDS = {
    "invoice": 46,
    "reminder": 10,
    CREDIT_NOTE: 6,
    "quote": 2,
    "order": 2,
    "receipt": 4,
    "statement": 5,
    "payslip": 4,
}
_KINDS |= {"policy": 3, "certificate": 2, "contract": 2, "notice": 2, "letter": 8, "scrap": 18}


class Letter:
    """One document. `truth` has each field's fair values."""

    def __init__(self, voice: Voice) -> None:
        self.voice, self.chance = voice, voice.chance
        self.truth: dict[str, list[str]] = {field: [] for field in RANKED}
        self.paper = Stationery(voice, self.truth)
        self.kind = self.chance.choices(list(_KINDS), list(_KINDS.values()))[0]
        self.date = voice.some_day()
        self._iban: str | None = None
        self._is_debited = False
        self._is_due_at_once = False
        self._settling: Settling | None = None
        # A short note leaves out most of what a full letter has.
        self._fullness = self.chance.choice([0.3, 0.6]) if self.paper.plain else 1.0
        writers: dict[str, Callable[[], None]] = {
            "reminder": self._reminder,
            "statement": self._statement,
            "payslip": self._payslip,
            "policy": self._policy,
            "scrap": self._scrap,
            **dict.fromkeys(("letter", "notice", "certificate", "contract"), self._text),
        }
        self.truth["kind"] = [self.kind]
        sort = some_sort(voice, None if self.kind == "scrap" else self.kind, 0.8 if self.kind == "invoice" else 0.5)
        self._naming = Naming(voice, sort, self.truth)
        self._is_special = not sort.is_general and self.kind != "scrap"
        if self.kind in ("invoice", "receipt") and voice.often(0.05):
            self._print_from_a_browser()
        writers.get(self.kind, self._bill)()
        if self.kind not in ("invoice", "reminder", "policy", "scrap"):
            self.truth.pop("amount_due")
            self.truth.pop("payment_means", None)
        elif not self.truth["amount_due"]:
            self.truth["amount_due"] = self.truth["total"]
        self.paper.close(self._iban) if self.kind != "scrap" else None
        if not self.truth["total"] and not voice.shows_its_sign:
            del self.truth["currency"]

    def _print_from_a_browser(self) -> None:
        """Write the line that a browser puts over a page. Its day is that of the printing."""
        time = self.voice.fake.time(self.chance.choice(["%H:%M", "%I:%M %p"]))
        self.paper.canvas.put(f"{self._day(1, 200)}, {time}", 25, 12, 0.8)
        self.paper.canvas.put(f"{self.paper.brand} - {self.voice.item()}", 300, 12, 0.8, "centre")

    def _item(self) -> str:
        if not self._is_special:
            return self.voice.item()
        return self.voice.cased(" ".join(self._naming.some_word() for _ in range(self.chance.randint(1, 3))))

    def _period(self, first: int, last: int) -> str:
        start, end = (self.date + datetime.timedelta(days=days) for days in (first, last))
        self.truth["period"] = [f"{start}/{end}"]
        return self.voice.period(start, end)

    def _has(self, share: float) -> bool:
        return self.voice.often(share * self._fullness)

    def _day(self, least: int, most: int) -> str:
        return self.voice.day(self.date + datetime.timedelta(days=self.chance.randint(least, most)))

    def _price(self) -> int:
        cents = int(10 ** self.chance.uniform(2.5, 5.3))
        return cents - cents % self.chance.choice([1, 1, 10, 100]) or 100

    def _money(self, cents: int) -> str:
        self.truth["currency"] = self.truth["currency"] or [self.voice.currency]
        return self.voice.amount(cents)

    def _total(self, label: str, cents: int) -> None:
        self.truth["total"], self.truth["currency"] = [f"{cents / 100:.2f}"], [self.voice.currency]
        self.paper.sum(label, self.voice.amount(cents, is_total=True), self.chance.choice([1, 1, 1.2]))

    def _head(self, pairs: list[Pair], *, has_number: bool = True) -> None:
        """The heading, with the document's own number and date among other details."""
        voice, cue = self.voice, CUES[self.kind]
        heading = "" if self.kind == "letter" else voice.label(cue)
        if heading and self._is_special and voice.often(0.7):
            heading = self._naming.heading(self.paper.brand, 1)
        else:
            if heading and voice.often(0.2):
                heading = f"{voice.item().split()[0]} {heading.lower()}"
            self._naming.leave_unheaded()
            self.truth["title"].insert(self._is_special, heading) if heading else None
        own: list[Pair] = []
        number, day = voice.code(self.date.year), voice.day(self.date)
        if has_number and voice.often(0.9):
            self.truth["reference"] = [number]
            if heading and voice.often(0.35):
                heading += f" {voice.label('number')} {number}" if voice.often(0.5) else f" {number}"
            else:
                labels = [(cue, "number")] * 8 + [(cue,), ("number",), ("reference",), ("reference", "number")]
                own.append((voice.label(*self.chance.choice(labels)), number))
        elif self._has(0.4):
            self.truth["reference"] = [number]
            own.append((voice.label("reference"), number))
        if voice.often(0.96):
            self.truth["date"] = [self.date.isoformat()]
            labels = [("date",)] * 4 + [("issued",), ("issued", "date")] + [(cue, "date")] * 4 * bool(heading)
            if heading and self.truth["reference"] and number in heading and voice.often(0.2):
                heading += f" {voice.word('date')} {day}"
            elif voice.often(0.15 if self.kind == "invoice" else 0.55):
                text = self.chance.choice([day, day, f"{voice.town()}, {day}"])
                own.insert(0, ("", text))
            else:
                own.append((voice.label(*self.chance.choice(labels)), day))
        if self._has(0.5):
            customer = voice.code(self.date.year)
            pairs.append((voice.label("customer", "number"), customer))
            self.truth["reference"] = self.truth["reference"] or [customer]
        if self._has(0.15):
            pairs.append((voice.label("staff"), voice.person()))
        pairs = own + pairs
        if voice.often(0.35):
            self.chance.shuffle(pairs)
        is_headed = self.kind != "invoice" or voice.often(0.93) or number in heading
        self.paper.head(heading * is_headed, pairs)

    def _greet(self, share: float) -> None:
        voice = self.voice
        if self._has(share) or share == 1:
            self.paper.line(f"{voice.word('greeting').capitalize()} {self.paper.recipient.split()[-1]},")
            mention = [voice.word(self.chance.choice(list(CUES.values())))] * voice.often(0.4)
            self.paper.prose(voice.sentence(voice.words(3, 6), *mention), voice.sentence(voice.words(1, 9)))
            self.paper.space()

    def _other_details(self) -> list[Pair]:
        voice, label = self.voice, self.voice.label
        stay = [(label("arrival"), self._day(-9, -2)), (label("departure"), self._day(-1, 0))]
        groups = [
            (0.25, [(label("order", "number"), voice.code(self.date.year))]),
            (0.12, [(label("order", "date"), self._day(-30, 0))]),
            (0.2, [(label("delivery", *["date"] * voice.often(0.6)), self._day(-20, 2))]),
            (0.07, stay),
            (0.04, [(label("birth"), self._day(-25000, -3000))]),
            (0.06, [(label("contract", "number"), voice.code(self.date.year))]),
            (0.05, [(label("appointment"), self._day(-20, 200))]),
        ]
        details = [pair for share, pairs in groups if self._has(share) for pair in pairs]
        if self.kind != "payslip" and self._has(0.2):
            details.append(
                (label("period"), self._period(self.chance.randint(-400, -31), self.chance.randint(-30, 30)))
            )
        return details

    def _terms(self) -> tuple[list[Pair], list[str]]:
        """When to pay: as details for the head, or as sentences for the end."""
        voice, days = self.voice, self.chance.choice([0, 7, 10, 14, 14, 21, 28, 30, 30, 60])
        due = self.date + datetime.timedelta(days=days)
        day, manner = (
            voice.day(due),
            self.chance.choices(["head", "line", "prose", "debit", "days", "none"], [7, 2, 3, 2, 3, 5])[0],
        )
        within = f"{voice.word('within')} {days} {voice.word('days', 1)}"
        if manner == "none" or (manner == "days" and not days):
            self._is_due_at_once = voice.often(0.35)
            return [], []
        self.truth["due_date"], self._is_debited = [due.isoformat()], manner == "debit"
        if self._is_debited:
            self.truth["payment_means"] = [DIRECT_DEBIT]
        if manner == "head":
            return [
                (voice.label("due"), day),
                *[(voice.label("within"), f"{days} {voice.word('days', 1)}")] * voice.often(0.2),
            ], []
        sentences = {
            "line": [f"{voice.label('due')}{voice.colon} {day}"],
            "prose": [voice.sentence(*[within] * voice.often(0.25), voice.word("due"), day)],
            "debit": [voice.sentence(voice.word("future"), voice.word("debit", 3), voice.words(1, 2), day)],
            "days": [voice.sentence(within) if voice.often(0.7) else within.capitalize()],
        }[manner]
        if days > 10 and self._has(0.15):
            early = self.chance.choice(
                [f"{voice.word('due')} {self._day(3, 9)}", f"{voice.word('within')} 7 {voice.word('days', 1)}"]
            )
            sentences.insert(self.chance.randrange(2), voice.sentence(f"2% {voice.word('discount')}", early))
        return [], sentences

    def _items(self) -> int:
        voice, paper, net = self.voice, self.paper, 0
        has_columns, has_dates = self._has(0.75), self._has(0.12)
        if has_columns or self._has(0.4):
            last = voice.label(self.chance.choice(["amount", "total", "price"]))
            last += f" {self.chance.choice(['{}', '({})']).format(voice.sign)}" * voice.often(0.15)
            paper.row([voice.label("heading"), *[voice.label("quantity"), voice.label("price")] * has_columns, last])
        for _ in range(self.chance.choice([1, 1, 2, 2, 3, 4, 6, 9, 9 if paper.plain else 30])):
            count, price = self.chance.choice([1, 1, 1, 2, 3, 10]), self._price() // 3
            name = f"{self._day(-40, 0)} " * has_dates + f"{voice.code(2020)} " * voice.often(0.1) + self._item()
            if voice.often(0.035):
                name, price = f"{voice.label('credit_note')} {voice.code(2020)}", -min(price, net // 20)
            paper.row([name, *[str(count), self._money(price)] * has_columns, self._money(count * price)])
            net += count * price
        paper.space()
        return net or 100

    def _bill(self) -> None:
        voice, paper = self.voice, self.paper
        is_owed = self.kind == "invoice"
        pairs, sentences = self._terms() if is_owed or (self.kind == CREDIT_NOTE and voice.often(0.3)) else ([], [])
        if self.kind == "quote":
            pairs.append((voice.label("expiry"), self._day(14, 60)))
        if self.kind == CREDIT_NOTE and voice.often(0.6):
            pairs.append((f"{voice.words(1, 1)} {voice.label('invoice')}", voice.code(self.date.year)))
        if is_owed and voice.often(0.12):
            self._summary_first(pairs, sentences)
            return
        self._head(pairs + self._other_details())
        self._greet(0.3)
        if paper.plain and voice.often(0.12):
            return  # the rest is on a page that was not scanned
        total = self._with_tax(self._items() if voice.often(0.7 if paper.plain else 1) else self._price())
        labels = [("total",)] * 5 + [("payable",)] * 4 + [("total", "gross"), (CUES[self.kind], "total"), ("gross",)]
        ending = self.chance.choices(
            ["plain", "earlier", "paid", "rounded", "converted", "bare", "discounted"], [50, 11, 18, 5, 8, 3, 3]
        )[0]
        getattr(self, f"_{ending}")(voice.label(*self.chance.choice(labels)), total)
        paper.space()
        if voice.often(0.05):
            paper.prose(voice.sentence(voice.word("expiry"), voice.word("within"), "30", voice.word("days", 1)))
        paper.prose(*sentences)
        if is_owed:
            self._how_to_pay()
        self._account(is_owed)

    def _how_to_pay(self) -> None:
        """Sentences on paying, of which some mean that the owner need not."""
        voice = self.voice
        settling = self._settling or Settling(self.paper, self.date, cents_of(self.truth["total"][0]) or 0)
        if self.kind == "invoice":
            settling.other_amounts()
        if self._is_due_at_once and self.truth["date"] and not self.truth["due_date"]:
            settling.say("at_once")
            self.truth["due_date"] = self.truth["date"]
        elif self.kind != "reminder" and settling.due > 0:
            if voice.often(0.27):
                is_dated = bool(self.truth["due_date"])
                due = datetime.date.fromisoformat(self.truth["due_date"][0]) if is_dated else None
                settling.say("collected", voice.day(due) if due else None)
                self._is_debited = True
                if (own_account := voice.iban()) and voice.often(0.5):
                    if voice.often(0.5):
                        self.paper.line(f"{voice.label('debit')} {voice.code(2020)}")
                    self.paper.line(f"IBAN{voice.colon} {own_account}")
                    self.paper.down(2)
                if not is_dated:
                    del self.truth["due_date"]  # the sentence may or may not have given a day
            elif not self._is_debited and voice.often(0.3):
                settling.say("paid")
        if settling.due == 0:
            del self.truth["payment_means"]  # either is fair
        for _ in range(self.chance.choice([0, 0, 1, 1, 2])):
            settling.say("other")

    def _summary_first(self, pairs: list[Pair], sentences: list[str]) -> None:
        """A utility's bill, which has its total among the details at its head."""
        voice, charges = self.voice, [self._price() for _ in range(self.chance.randint(1, 4))]
        label, total = voice.label(self.chance.choice(["payable", "payable", "total"])), sum(charges)
        self._head([*pairs, (label, voice.amount(total, is_total=True))])
        for cents in charges:
            self.paper.row([self._item(), self._money(cents)])
        self.truth["total"] = [f"{total / 100:.2f}"]
        if voice.often(0.5):
            self._total(label, total)
        self.paper.prose(*sentences)
        self._how_to_pay()
        self._account(is_owed=True)

    def _with_tax(self, net: int) -> int:
        voice, paper = self.voice, self.paper
        if not self._has(0.8):
            return net
        subtotal = [("subtotal",)] * 3 + [("total", "net"), ("net",), ("total",), ("net", "amount")]
        paper.sum(voice.label(*self.chance.choice(subtotal)), self._money(net))
        for cue, cents in (("discount", -net // 10), ("fee", self.chance.choice([495, 690, 1000]))):
            if voice.often(0.12):
                paper.sum(voice.label(cue), self._money(cents))
                net += cents
        rate = self.chance.choice(_TAX_RATES)
        tax = round(net * rate / 100)
        paper.sum(voice.label(*["total"] * voice.often(0.2), "tax") + f" {rate}%" * voice.often(0.7), self._money(tax))
        return net + tax

    def _plain(self, label: str, total: int) -> None:
        voice = self.voice
        if self.kind in ("invoice", "scrap") and not self.truth["due_date"] and voice.often(0.15):
            due = self.date + datetime.timedelta(days=21)
            label = f"{voice.label('payable')} {voice.words(1, 1)} {voice.day(due)}"
            self.truth["due_date"] = [due.isoformat()]
        self._total(label, -total if self.kind == CREDIT_NOTE and voice.often(0.5) else total)
        if voice.often(0.08):
            self._state_currency()
        if self._has(0.08):
            self.paper.sum(voice.label("gross", "tax"), self._money(total // 6))
        if self._has(0.06):
            self.paper.sum(
                voice.label("total", self.chance.choice(["year_to_date", "discount"])), self._money(self._price())
            )
        if self._has(0.06):
            self.paper.sum(voice.label("instalment"), self._money(total // 11))

    def _state_currency(self) -> None:
        """The page names its currency, which need not be the usual one for its sign."""
        voice = self.voice
        code = self.chance.choice([code for code, signs in SIGNS.items() if voice.sign in signs])
        self.truth["currency"] = [code]
        self.paper.line(
            voice.sentence(self.chance.choice([f"{voice.word('price')} {voice.words(1, 1)} {code}", f"({code})"]))
        )

    def _bare(self, _: str, total: int) -> None:
        self.truth["total"] = [f"{total / 100:.2f}"]
        if self.voice.often(0.5):
            self.paper.row(["", self._money(total)])
        else:
            self.paper.prose(self.voice.sentence(self.voice.word("payable"), self._money(total)))

    def _earlier(self, _: str, total: int) -> None:
        voice = self.voice
        settling = self._settling = Settling(self.paper, self.date, total)
        is_total_first = voice.often(0.5)
        if not is_total_first:
            settling.arrears()
        labels = [("total",), ("total",), ("current", "total"), ("current", "amount"), ("invoice", "total")]
        self._total(voice.label(*self.chance.choice(labels)), total)
        if is_total_first:
            settling.arrears()
        settling.balance()
        self.truth["amount_due"] = [settling.amount_due]

    def _paid(self, label: str, total: int) -> None:
        voice = self.voice
        settling = self._settling = Settling(self.paper, self.date, total)
        self._total(label if voice.often(0.4) else voice.label("total"), total)
        if voice.often(0.8):
            settling.deposit()
        else:
            settling.credit()
        self.truth["amount_due"] = [settling.amount_due]

    def _discounted(self, _: str, total: int) -> None:
        voice = self.voice
        self.paper.sum(voice.label("total"), self._money(total))
        after = " ".join([voice.label("payable"), voice.word("gross"), voice.word("discount", 1)])
        self._total(after, total - total // 10)

    def _rounded(self, _: str, total: int) -> None:
        voice, plain = self.voice, round(total, -2) if self.voice.often(0.5) else 5 * round(total / 5)
        self.paper.sum(voice.label("total"), self._money(total))
        self.paper.sum(voice.label("rounding"), self._money(plain - total))
        self._total(voice.label(self.chance.choice(["payable", "payable", "total"])), plain)

    def _converted(self, label: str, total: int) -> None:
        voice = self.voice
        voice.shows_its_sign = voice.signs_all_amounts = True
        self._total(label, total)
        other, rate = (
            self.chance.choice([code for code in ("EUR", "USD", "GBP", "CHF") if code != voice.currency]),
            self.chance.uniform(0.7, 1.4),
        )
        sign = self.chance.choice([other, {"EUR": "€", "GBP": "£"}.get(other, other)])
        self.paper.prose(voice.sentence(voice.word("conversion"), f"{rate:.2f} {other}")) if voice.often(0.7) else None
        self.paper.sum(f"{voice.label('tax')} {other}", voice.amount(int(total * rate / 6), sign=sign)) if voice.often(
            0.5
        ) else None
        self.paper.sum(
            f"{voice.label(self.chance.choice(['total', 'conversion']))} {other}",
            voice.amount(int(total * rate), sign=sign),
        )

    def _account(self, is_owed: bool) -> None:
        """The account to pay into, and perhaps the owner's own before it."""
        voice, paper = self.voice, self.paper
        theirs, ours = voice.iban(), voice.iban()
        if not (theirs and ours):
            return
        if is_debited := self._is_debited or (is_owed and voice.often(0.2)):
            cues = self.chance.choice([["own_account"], ["debit"], ["debit", "own_account"], ["own_account", "debit"]])
            self._mention(cues, ours)
            if "debit" in cues and not self.truth.get("payment_means"):
                self.truth.pop("payment_means", None)  # such a scrap of a sentence tells nothing
            paper.down(self.chance.choice([0, 1, 3]))
        if voice.often(0.5 if is_debited else 0.7):
            self.truth["iban"] = [compact(theirs)]
            if voice.often(0.5):
                self._iban = theirs
            elif is_debited or voice.often(0.6):
                self._mention(["debit"] * voice.often(0.15) + ["payee_account"], theirs)
            else:
                paper.line(f"IBAN{voice.colon} {theirs}")

    def _mention(self, cues: list[str], iban: str) -> None:
        voice = self.voice
        text = " ".join(f"{voice.words(0, 3)} {voice.word(cue)}" for cue in cues).strip().capitalize()
        if voice.often(0.5):
            self.paper.line(f"{text}{voice.colon} {'IBAN ' * voice.often(0.5)}{iban}")
            return
        for line in [text, *[f"{voice.item()} {voice.code(2020)}"] * voice.often(0.3), f"IBAN{voice.colon} {iban}"]:
            self.paper.line(line)

    def _reminder(self) -> None:
        voice, paper = self.voice, self.paper
        pairs, sentences = self._terms()
        self._head(pairs, has_number=False)
        self._greet(0.7)
        if self._has(0.8):
            paper.prose(voice.sentence(voice.word("paid"), voice.words(1, 3), voice.word("invoice")))
        number, owed, fee = voice.code(self.date.year), self._price(), self.chance.choice([0, 250, 500, 1000, 4000])
        self.truth["reference"] = [number]
        recalled = [(voice.label("invoice", "number"), number), (voice.label("invoice", "date"), self._day(-90, -30))]
        recalled += [(voice.label(*["earlier"] * voice.often(0.4), "due"), self._day(-29, -5))] * voice.often(0.4)
        if voice.often(0.25):
            paper.prose(voice.sentence(voice.word("invoice"), number, voice.word("date"), recalled[1][1]))
        else:
            paper.pairs(recalled)
        paper.sum(
            voice.label(*self.chance.choice([("invoice", "total"), ("invoice", "amount"), ("payable",), ("amount",)])),
            self._money(owed),
        )
        paper.sum(voice.label("fee"), self._money(fee)) if fee else None
        self._total(voice.label(*self.chance.choice([("payable",), ("current", "payable"), ("total",)])), owed + fee)
        paper.prose(*sentences)
        self._how_to_pay()
        self._account(is_owed=False)

    def _statement(self) -> None:
        voice, paper, balance = self.voice, self.paper, self._price()
        period = [(voice.label("period"), self._period(-31, -1))] if voice.often(0.6) else []
        self._head(period, has_number=voice.often(0.3))
        paper.sum(voice.label("earlier", "balance"), self._money(balance))
        moved = 0
        for days in sorted(self.chance.choices(range(-30, 0), k=int(self.chance.randint(0, 14) * self._fullness))):
            cents = self._price() // self.chance.choice([-5, -9, 4])
            balance, moved = balance + cents, moved + abs(cents)
            about = self.chance.choice(
                [voice.item(), voice.firm(voice.brand()), f"{voice.label('invoice')} {voice.code(2020)}"]
            )
            paper.row([f"{self._day(days, days)}  {about}", self._money(cents), self._money(balance)])
        if voice.often(0.6):
            paper.sum(
                voice.label("total", self.chance.choice(["paid", "balance"])), self._money(moved or self._price())
            )
        paper.sum(voice.label(*["current"] * voice.often(0.4), "balance"), self._money(balance))

    def _payslip(self) -> None:
        voice, paper, gross = self.voice, self.paper, self.chance.randint(90_000, 600_000)
        self._head(
            [(voice.label("customer"), paper.recipient)] * voice.often(0.6) + self._other_details()[:1],
            has_number=False,
        )
        months = self.chance.randint(2, 12) * voice.often(0.6)
        if months:
            paper.row(["", voice.label("current"), voice.label("year_to_date")])
        cuts = [
            (voice.label("tax") if at == 0 else voice.item(), gross // self.chance.randint(7, 30))
            for at in range(self.chance.randint(0, 4))
        ]
        net = gross - (sum(cents for _, cents in cuts) or gross // 4)
        totals = [(voice.label("total") + " " + voice.some_word(), gross - net)] * voice.often(0.3)
        for label, cents in [
            (voice.label(*["total"] * voice.often(0.5), "gross"), gross),
            *cuts,
            *totals,
            (voice.label("net_pay"), net),
        ]:
            paper.row(
                [label, self._money(cents), *[self._money(cents * months)] * bool(months)]
            ) if months else paper.sum(label, self._money(cents))
        self.truth["total"] = [f"{net / 100:.2f}"]
        if not months and voice.often(0.4):
            paper.sum(
                voice.label(self.chance.choice(["total", "gross", "net_pay"]), "year_to_date"), self._money(net * 7)
            )

    def _policy(self) -> None:
        voice, paper = self.voice, self.paper
        pairs, sentences = self._terms()
        if voice.often(0.6):
            pairs.append((voice.label("period"), self._period(14, 379)))
        self._head(pairs)
        self._greet(0.5)

        def cover() -> None:
            for at in range(self.chance.randint(1, 3)):
                cents = self.chance.choice([250, 5000, 55_000, 300_000, 2_000_000]) * 100
                paper.sum(
                    voice.label(*["total"] * (at == 0 and voice.often(0.6)), *["amount"] * voice.often(0.2), "insured"),
                    self._money(cents),
                )

        cover() if (is_cover_first := voice.often(0.7)) else None
        self._total(
            voice.label(*self.chance.choice([("total",), ("total", "fee"), ("payable",)])),
            self._with_tax(self._price()),
        )
        cover() if not is_cover_first else None
        paper.prose(*sentences)
        self._how_to_pay()
        self._account(is_owed=True)

    def _text(self) -> None:
        voice, paper = self.voice, self.paper
        others = [(0.25, "birth", -25000, -3000), (0.25, "appointment", -30, 60), (0.15, "period", -400, 90)]
        pairs = [(voice.label(cue), self._day(least, most)) for share, cue, least, most in others if voice.often(share)]
        self._head(pairs, has_number=self.kind != "letter" and voice.often(0.4))
        if voice.often(0.25):
            subject = voice.item()
            self.truth["title"].insert(0, subject)
            paper.line(f"{voice.label('subject')}: {subject}")
        self._greet(1 if self.kind == "letter" else 0.3)
        for _ in range(self.chance.randint(1, 1 + int(5 * self._fullness))):
            inserts = [
                self._day(-90, 90),
                f"{voice.word('expiry')} {self._day(9, 90)}",
                voice.amount(self._price()),
                *[""] * 4,
            ]
            paper.prose(
                *(
                    voice.sentence(voice.words(2, 8), self.chance.choice(inserts))
                    for _ in range(self.chance.randint(1, 4))
                )
            )
            paper.space()
        self.truth["currency"] = [voice.currency]

    def _scrap(self) -> None:
        """A few lines, as the last page of a bill or a note may be."""
        voice, paper = self.voice, self.paper
        self.truth["kind"] = []
        del self.truth["period"]
        if voice.often(0.4):
            self.truth["sender"] = [paper.firm, paper.brand]
            paper.line(paper.firm)
        elif voice.often(0.4):
            paper.line(voice.words(2, 6).capitalize() + "." * voice.often(0.7))
            if voice.often(0.6):
                return
        elif voice.often(0.6):
            paper.prose(*(voice.sentence(voice.words(2, 8)) for _ in range(self.chance.randint(1, 5))))
        pairs = [
            (voice.label(cue), self._day(least, most))
            for cue, least, most in (("birth", -25000, -3000), ("expiry", 9, 90))
            if voice.often(0.1)
        ]
        if voice.often(0.5):
            self.truth["date"] = [self.date.isoformat()]
            pairs.append((self.chance.choice(["", voice.label("date"), voice.label("date")]), voice.day(self.date)))
        terms, sentences = self._terms() if voice.often(0.3) else ([], [])
        if not self.truth["date"] and not terms:
            self.truth["due_date"], sentences = [], []
        paper.pairs(self.chance.sample(pairs + terms, len(pairs + terms)))
        if voice.often(0.6):
            ending = self.chance.choice([self._plain] * 6 + [self._earlier, self._paid, self._discounted])
            ending(voice.label(self.chance.choice(["total", "total", "payable"])), self._with_tax(self._price()))
        elif voice.often(0.3):
            paper.prose(
                voice.sentence(
                    voice.word(self.chance.choice(["phone", "price", "common"])), voice.amount(self._price())
                )
            )
        paper.prose(*sentences)
        paper.prose(voice.sentence(voice.words(2, 8))) if voice.often(0.4) else None
