"""Made slips from a till, with the values that their fields should have."""

import datetime

from made.canvas import Canvas
from made.voice import Voice
from scanward.daemon.fields.lexicon import languages
from scanward.daemon.fields.sorts import general_sort
from scanward.daemon.fields.survey import RANKED
from scanward.daemon.model.fields import PAYMENT_DETAILS


class Receipt:
    """One slip. `truth` has each field's fair values."""

    def __init__(self, voice: Voice) -> None:
        self.voice, self.chance = voice, voice.chance
        self.truth: dict[str, list[str]] = {field: [] for field in RANKED if field not in PAYMENT_DETAILS}
        self.truth |= {"kind": ["receipt"], "currency": [voice.currency]}
        self.truth["title"] = [general_sort("receipt").name_in(voice.language), *languages()[voice.language]["receipt"]]
        self.canvas = Canvas(self.chance, self.chance.uniform(190, 240), 8, 0.56)
        self._y, self._step = 20.0, self.chance.uniform(10.5, 14)
        self._case = self.chance.choice([str, str.upper])
        self._is_centred = voice.often(0.8)
        voice.shows_its_sign = voice.currency != voice.country.currency or voice.often(0.55)
        self.date, self._brand = voice.some_day(), voice.brand()
        is_dated_first = voice.often(0.55)
        self._head()
        self._details() if is_dated_first else None
        self._return_by() if voice.often(0.06) else None
        total = self._items()
        self._payment(total) if self._count == 1 or voice.often(0.88) else None
        self._details() if not is_dated_first else None
        self._foot()

    def _centre(self, text: str, scale: float = 1) -> None:
        x = self.canvas.width / 2 if self._is_centred else 8
        self.canvas.put(self._case(text), x, self._y, scale, "centre" if self._is_centred else "left")
        self._y += self._step * scale

    def _row(self, *cells: str, scale: float = 1) -> None:
        """The last cells are set to the right."""
        self.canvas.put(self._case(cells[0][: 38 - 11 * (len(cells) - 1)]), 8, self._y, scale)
        for at, cell in enumerate(reversed(cells[1:])):
            self.canvas.put(cell, self.canvas.width - 8 - 48 * at, self._y, scale, "right")
        self._y += self._step * scale

    def _space(self) -> None:
        self._y += self._step * self.chance.choice([0, 0.5, 1])

    def _head(self) -> None:
        voice, brand = self.voice, self._brand
        firm = voice.firm(brand if voice.often(0.7) else voice.brand(), 1)
        self.truth["sender"] = [brand, firm]
        if voice.often(0.1):
            by_hand = self.chance.choice([voice.person().lower(), voice.fake.first_name(), voice.some_word()])
            self.canvas.put(by_hand, self.chance.uniform(5, 100), self._y, 1.7, slant=self.chance.uniform(-0.12, 0.12))
            self._y += 3 * self._step
        if voice.often(0.08):
            self._centre(voice.label("receipt"))
        style = self.chance.choices(["logo", "welcome", "firm", "lost"], [6, 1, 2, 1.2])[0]
        if style == "logo":
            scale = self.chance.choice([1, 1.3, 1.8, 2.5, 3])
            for part in brand.split(" ", 1) if voice.often(0.15) else [brand]:
                self._centre(part, scale)
            self._centre(voice.words(2, 4).capitalize(), self.chance.choice([0.9, 1.3])) if voice.often(0.25) else None
        elif style == "welcome":
            welcome = voice.word("thanks").capitalize()
            for text in self.chance.choice([[welcome, brand], [f"{welcome} {brand}"]]):
                self._centre(text)
        elif style == "lost":
            self._centre(voice.fake.lexify("?" * self.chance.randint(1, 5)), 2.5) if voice.often(0.5) else None
        if style == "firm" or voice.often(0.3):
            self._centre(firm)
        self._centre(voice.town()) if voice.often(0.15) else None
        contacts = [each for each in (voice.phone(), voice.tax_id(), voice.site(brand)) if voice.often(0.45)]
        for text in voice.address() * voice.often(0.92) + contacts:
            self._centre(text)
        self._space()
        self._centre(voice.label(self.chance.choice(["receipt", "receipt", "invoice"])), 1.2) if voice.often(
            0.3
        ) else None

    def _details(self) -> None:
        voice = self.voice
        time = f"{self.chance.randrange(7, 23):02}:{self.chance.randrange(60):02}"
        day = f"{voice.label('date')}{voice.colon} " * voice.often(0.4) + voice.day(self.date)
        self.truth["date"] = [self.date.isoformat()]
        rows = [self.chance.choice([[f"{day} {time}"], [day, time], [f"{time} {day}"], [day]])]
        if voice.often(0.55):
            label = voice.label(self.chance.choice(["receipt", "receipt", "invoice"]), "number")
            self.truth["reference"] = [number := voice.code(self.date.year)]
            rows.append([f"{label}{voice.colon} {number}"])
        rows += [
            [f"{voice.label('till')}{voice.colon} {voice.fake.numerify('#' * self.chance.randint(1, 6))}"]
            for _ in range(self.chance.randint(0, 3))
        ]
        rows += [[f"{voice.label('staff')}{voice.colon} {voice.fake.first_name()}"]] * voice.often(0.5)
        for row in self.chance.sample(rows, len(rows)):
            self._row(*row)
        self._space()

    def _items(self) -> int:
        voice, total = self.voice, 0
        self._count = self.chance.choice([1, 1, 2, 2, 3, 4, 6, 11])
        self._row("", voice.sign) if voice.shows_its_sign and voice.often(0.3) else None
        self._row(
            voice.label("quantity"), voice.label(self.chance.choice(["total", "amount", "price"]))
        ) if voice.often(0.3) else None
        for _ in range(self._count):
            count, price = (
                self.chance.choice([1, 1, 1, 2, 3]),
                self.chance.randint(5, 250) * 10 - self.chance.choice([0, 0, 1, 5]),
            )
            self._row(f"{count} " * voice.often(0.4) + voice.item(), voice.amount(count * price))
            self._row(f"  {count} x {voice.amount(price)}") if count > 1 and voice.often(0.6) else None
            total += count * price
            if voice.often(0.06):
                self._row(voice.label("discount"), voice.amount(-(price // 5)))
                total -= price // 5
        self._space()
        return total

    def _payment(self, total: int) -> None:
        voice, rate = self.voice, self.chance.choice([5, 6, 7, 8, 10, 13, 19, 20, 21, 25])
        adds_tax = voice.often(0.85 if voice.land in ("US", "CA") else 0.08)
        if adds_tax or voice.often(0.15):
            self._row(voice.label("subtotal"), voice.amount(total))
        if adds_tax:
            self._row(
                voice.label("tax") + f" {rate}%" * voice.often(0.5), voice.amount(tax := round(total * rate / 100))
            )
            total += tax
        label = voice.label(self.chance.choice(["total", "total", "total", "payable"]))
        if voice.often(0.1):
            self._row(label, voice.amount(total))
            self._row(voice.label("rounding"), voice.amount((plain := 5 * round(total / 5)) - total))
            label, total = voice.label(self.chance.choice(["total", "payable"])), plain
        elif voice.often(0.14):
            label = voice.label(
                *self.chance.choice([("total",), ("payable",), ("amount", "paid"), ("total", "paid"), ("amount",)])
            )
            self._row(voice.label(self.chance.choice(["total", "total", "amount"])), voice.amount(total))
            self._row(voice.label("tip"), voice.amount(tip := total // self.chance.randint(5, 10)))
            total += tip
        label += f" ({self._count} {voice.word('quantity')})" * voice.often(0.08)
        self.truth["total"] = [f"{total / 100:.2f}"]
        if is_labelled := voice.often(0.96):
            self._row(label, voice.amount(total, is_total=True), scale=self.chance.choice([1, 1, 1.4]))
        self._tender(total) if voice.often(0.8) or not is_labelled else None
        self._space()
        if not adds_tax and voice.often(0.6):
            tax = round(total * rate / (100 + rate))
            self._row(voice.label("tax"), voice.label("net"), voice.label("gross"))
            self._row(f"{rate}% {voice.amount(tax)}", voice.amount(total - tax), voice.amount(total))
        self._extras(total)

    def _tender(self, total: int) -> None:
        voice = self.voice
        if voice.often(0.5):
            given = -(-total // (note := self.chance.choice([100, 500, 1000, 2000, 5000]))) * note
            self._row(voice.label(*["total", "paid"] * voice.often(0.12), "cash"), voice.amount(given))
            self._row(voice.label("change"), voice.amount(given - total))
            return
        self._row(self.chance.choice([voice.label("card"), *languages()["any"]["card"][:3]]), voice.amount(total))
        if voice.often(0.4):
            self._row(f"************{voice.fake.numerify('####')}")
            for _ in range(self.chance.randint(1, 4)):
                self._row(self.chance.choice(languages()["any"]["till"]).upper(), voice.fake.numerify("########"))

    def _extras(self, total: int) -> None:
        """Amounts that are not the total."""
        voice = self.voice
        if voice.often(0.15):
            cues = ["total"] * voice.often(0.7) + ["discount"] + ["year_to_date"] * voice.often(0.4)
            self._row(voice.label(*cues), voice.amount(self.chance.randint(20, 20000)))
        if voice.often(0.12):
            self._centre(voice.label("tip"))
            names_them = voice.often(0.6)
            for share in (15, 18, 20):
                tip = total * share // 100
                self._row(
                    f"{share}% {voice.amount(tip)}", *[voice.label("total")] * names_them, voice.amount(total + tip)
                )
        if voice.often(0.03):
            self._row(
                voice.label("conversion"),
                voice.amount(int(total * 1.1), sign="USD" if voice.currency == "EUR" else "EUR"),
            )

    def _return_by(self) -> None:
        voice = self.voice
        label = " ".join([voice.words(0, 2), *[voice.word("date", 1)] * voice.often(0.4), voice.word("expiry")]).strip()
        day = voice.day(self.date + datetime.timedelta(days=self.chance.choice([14, 28, 30, 90])))
        for text in self.chance.choice([[f"{label} {day}"], [label + voice.colon, day]]):
            self._centre(text.capitalize())

    def _foot(self) -> None:
        voice = self.voice
        self._return_by() if voice.often(0.17) else None
        if voice.often(0.15):
            self._centre(f"{voice.word('expiry')} {voice.word('within', 1)} 30 {voice.word('days', 1)}".capitalize())
        if voice.often(0.8):
            self._centre(voice.word("thanks").capitalize() + f" {self._brand}" * voice.often(0.2))
        for _ in range(self.chance.choice([0, 0, 1, 3])):
            self._centre(voice.words(3, 6).capitalize())
        self._centre(voice.site(self._brand)) if voice.often(0.25) else None
