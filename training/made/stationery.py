"""A made letter's frame: who it is from and to, and the ways of setting labels, tables and prose in it."""

import textwrap

from made.canvas import Align, Canvas
from made.voice import Voice

Pair = tuple[str, str]

_LEFT, _MIDDLE, _RIGHT, _FOOT = 50, 297, 545, 770


class Stationery:
    """Writes from the top down. A `plain` one has all in a single column, as a short note has."""

    def __init__(self, voice: Voice, truth: dict[str, list[str]]) -> None:
        self.voice, self.chance, self.truth = voice, voice.chance, truth
        self.plain = voice.often(0.4)
        self.canvas = Canvas(self.chance, 595, self.chance.uniform(8.5, 11), 0.47)
        self.step = self.canvas.size * self.chance.uniform(1.3, 2 if self.plain else 1.6)
        self.y = self.chance.uniform(25, 70)
        self.brand = voice.brand()
        self.firm, self._address = voice.firm(self.brand, 0.55), voice.address()
        self._is_inline = voice.often(0.6 if self.plain else 0.1)
        self._label_x = _LEFT if self.plain or voice.often(0.3) else self.chance.uniform(280, 360)
        self._is_named = False
        self._is_to_a_person = voice.often(0.5)
        self.recipient = voice.person() if self._is_to_a_person else voice.firm(voice.brand(), 0.85)

    def line(self, text: str, scale: float = 1, x: float = _LEFT, align: Align = "left") -> None:
        self.canvas.put(text, x, self.y, scale, align)
        self.down(max(scale, 0.8))

    def down(self, steps: float = 1) -> None:
        self.y += self.step * steps
        if self.y > _FOOT - 2 * self.step:
            self.canvas.turn_page()
            self.y = 60

    def space(self) -> None:
        self.down(self.chance.choice([0, 0, 1]) if self.plain else self.chance.uniform(0.6, 2.5))

    def prose(self, *sentences: str) -> None:
        for text in textwrap.wrap(" ".join(sentences), 95):
            self.line(text)

    def row(self, cells: list[str]) -> None:
        """The first cell is wide, and the others are set to the right."""
        self.canvas.put(cells[0], _LEFT, self.y)
        for at, cell in enumerate(reversed(cells[1:])):
            self.canvas.put(cell, _RIGHT - 85 * at, self.y, align="right")
        self.down()

    def sum(self, label: str, amount: str, scale: float = 1) -> None:
        if self._is_inline:
            self.line(f"{label}{self.voice.colon} {amount}")
            return
        self.canvas.put(label + self.voice.colon * self.voice.often(0.5), self._label_x, self.y, scale)
        self.line(amount, scale, _RIGHT, "right")

    def pairs(self, pairs: list[Pair], x: float = _LEFT) -> None:
        """Labels with their values: in one line each, in two columns, or with each label over its value."""
        style = self.chance.choice(
            ["inline"] * (9 if self.plain else 3) + ["columns"] * 4 + ["across", "across", "stacked"]
        )
        if style == "across" and x == _LEFT:
            longest = max((len(text) for pair in pairs for text in pair), default=1)
            width = (longest + self.chance.uniform(1, 8)) * self.canvas.size * self.canvas.pitch
            count = max(int((_RIGHT - _LEFT) // width), 1)
            for first in range(0, len(pairs), count):
                for texts in zip(*pairs[first : first + count], strict=True):
                    for at, text in enumerate(texts):
                        self.canvas.put(text, x + width * at, self.y)
                    self.down()
            return
        align: Align = self.chance.choice(["left", "right"])
        for label, value in pairs:
            if style == "inline":
                self.line(f"{label}{self.voice.colon * bool(label)} {value}".strip(), x=x)
            elif style == "stacked":
                self.line(label, 0.85, x)
                self.line(value, x=x)
            else:
                self.canvas.put(label and label + self.voice.colon, x, self.y)
                self.line(value, x=x + (135 if align == "left" else 225), align=align)

    def head(self, heading: str, pairs: list[Pair]) -> None:
        """The sender, the recipient, the heading and the details, in one of the usual arrangements."""
        voice, scale = self.voice, self.chance.choice([1, 1, 1.2, 1.5, 2, 2.4])
        if heading and voice.often(0.04):
            heading = " ".join(heading.upper()) if heading.isalpha() else heading
        if heading and voice.often(0.2):
            self._beside(heading, scale) if not self.plain and voice.often(0.6) else self.line(heading, scale)
            heading = ""
        if voice.often(0.15):
            self._labelled_parties()
        elif self.plain:
            self._plain_head()
        else:
            self._letterhead()
            top = self.y
            self._window()
            if voice.often(0.55):
                bottom, self.y = self.y, top
                self.pairs(pairs, 320)
                self.y, pairs = max(self.y, bottom), []
        self.space()
        if voice.often(0.4):
            self.pairs(pairs)
            pairs = []
        self.line(heading, scale) if heading else None
        self.pairs(pairs)
        self.space()

    def aside(self, text: str) -> None:
        """Set a remark in a corner, over everything else."""
        x, align = self.chance.choice([(_LEFT, "left"), (_MIDDLE, "centre"), (_RIGHT, "right")])
        self.line(text, self.chance.choice([0.8, 1, 1.3]), x, align)

    def form_head(self, heading: str, pairs: list[Pair], sender_label: str, person_label: str) -> None:
        """Write a head that starts with the heading. The sender is a logo, is labelled, or is left for later."""
        voice, top = self.voice, self.y
        manners = {"logo": 5, "over": 3, "under": 2, "labelled": 5 if sender_label else 0, "later": 4}
        manner = self.chance.choices(list(manners), list(manners.values()))[0]
        if manner == "over":
            self.line(self.named(self.firm), self.chance.uniform(1, 1.8), _MIDDLE, "centre")
        x, align = self.chance.choice([(_LEFT, "left"), (_MIDDLE, "centre"), (_RIGHT, "right")])
        if manner == "logo":
            logo_x, x, align = (_LEFT, _RIGHT, "right") if voice.often(0.7) else (420, _LEFT, "left")
            self._logo(logo_x)
            bottom, self.y = self.y, top + self.step * self.chance.uniform(-0.5, 1)
        self._heading(heading, self.chance.choice([1, 1.2, 1.5, 1.8, 2.2]), x, align)
        if manner == "logo":
            self.y = max(self.y, bottom)
        if manner == "under":
            for text in [self.named(self.firm), *self._address * voice.often(0.6)]:
                self.line(text, x=x, align=align)
        self.space()
        blocks = [lambda: self.pairs(pairs), lambda: self._party(person_label, self.recipient, voice.address())]
        self.truth["recipient"] = [self.recipient]
        if manner == "labelled":
            blocks.append(lambda: self._party(sender_label, self.named(self.firm), self._address))
        if voice.often(0.4):
            self.canvas.put(voice.site(self.brand).removeprefix("www." * voice.often(0.5)), 400, self.y, 0.9)
            self.down()
        for block in self.chance.sample(blocks, len(blocks)):
            block()
            self.space()

    def _logo(self, x: float) -> None:
        name = self.named(self.chance.choice([self.brand, self.brand.upper(), self.brand.lower()]))
        scale = self.chance.uniform(1.2, 2.8)
        for text in name.split(" ", 1) if self.voice.often(0.25) else [name]:
            self.line(text, scale, x)

    def _heading(self, heading: str, scale: float, x: float, align: Align) -> None:
        words = heading.split()
        cut = len(words) // 2 if len(words) > 1 and self.voice.often(0.15) else 0
        for text in filter(None, [" ".join(words[:cut]), " ".join(words[cut:])]):
            self.line(text, scale, x, align)

    def _party(self, label: str, name: str, address: list[str]) -> None:
        voice = self.voice
        if voice.often(0.4):
            self.pairs([(label, name)])
            return
        has_label = name != self.recipient or voice.often(0.6)
        for text in [label + voice.colon] * has_label + [name.upper() if voice.often(0.3) else name, *address]:
            self.line(text)

    def _beside(self, heading: str, scale: float) -> None:
        self.canvas.put(heading, _RIGHT, self.y, scale, "right")
        self.y += 2 * self.step * self.voice.often(0.5)

    def named(self, name: str) -> str:
        """Note that the paper names its sender."""
        self._is_named = True
        self.truth["sender"] = [self.firm, self.brand]
        return name

    def _contacts(self) -> list[str]:
        voice = self.voice
        return [each for each in (voice.phone(), voice.site(self.brand), voice.tax_id()) if voice.often(0.35)]

    def _plain_head(self) -> None:
        voice = self.voice
        if voice.often(0.65):
            self.line(self.named(self.firm), self.chance.choice([1, 1, 1.3, 1.7]))
            for text in self.chance.choice([[], [], [", ".join(self._address)], self._address]):
                self.line(text)
        if voice.often(0.45 if self._is_named else 0.85):
            self.down(self.chance.choice([1, 3, 5, 8]) * self._is_named)
            self._window()

    def _letterhead(self) -> None:
        voice = self.voice
        align: Align = self.chance.choice(["left", "left", "right", "right", "centre"])
        x = {"left": _LEFT, "centre": _MIDDLE, "right": _RIGHT}[align]
        if has_logo := voice.often(0.45):
            logo = self.chance.choice([self.brand, self.brand.upper(), self.firm])
            place = self.chance.choice([(x, align), (_LEFT, "left")])
            self.line(self.named(logo), self.chance.uniform(1.4, 3), *place)
            self.line(voice.words(2, 4).capitalize(), 0.9, *place) if voice.often(0.25) else None
        elif voice.often(0.15):
            self.line(voice.fake.lexify("?" * self.chance.randint(2, 4)).upper(), 3)
        if voice.often(0.5 if has_logo else 0.75):
            if align == "right" and voice.often(0.5):
                x, align = 380, "left"
            self.line(self.named(self.firm), 1 if has_logo else self.chance.choice([1, 1, 1.2, 1.5]), x, align)
            address = [" · ".join(self._address)] if voice.often(0.2) else self._address
            for text in [voice.person()] * voice.often(0.08) + address + self._contacts():
                self.line(text, 0.9, x, align)
        self.down(self.chance.uniform(1, 5))

    def _window(self) -> None:
        voice = self.voice
        if has_return_line := voice.often(0.5 if voice.language == "de" else 0.15):
            parts = [self.named(self.firm), *self._address]
            self.line(
                self.chance.choice([" · ", " - ", ", ", " | ", " • "]).join(parts), self.chance.choice([0.7, 0.7, 1])
            )
            self.down(self.chance.choice([0, 0.5]))
        if voice.often(0.92):
            self._to(_LEFT, is_labelled=not has_return_line and voice.often(0.45))

    def _to(self, x: float, *, is_labelled: bool) -> None:
        voice, lines = self.voice, [self.recipient, *self.voice.address() * (not is_labelled or self.voice.often(0.85))]
        if self._is_to_a_person and voice.often(0.5):
            title = voice.word("honorific").title()
            lines = self.chance.choice([[title, *lines], [f"{title} {lines[0]}", *lines[1:]]])
        elif voice.often(0.2):
            lines.insert(self.chance.randrange(2), voice.person())
        if voice.language == "en" and voice.often(0.12):
            lines.insert(1, voice.fake.job())
        if is_labelled:
            label = voice.label("to" if voice.often(0.8) else "customer") + voice.colon
            lines = [f"{label} {lines[0]}", *lines[1:]] if voice.colon and voice.often(0.3) else [label, *lines]
        self.truth["recipient"] = [self.recipient]
        for text in lines:
            self.line(text, x=x)

    def _labelled_parties(self) -> None:
        voice, top = self.voice, self.y + self.step * self.chance.uniform(0, 4)
        ours, theirs = (_LEFT, 320) if voice.often(0.7) else (320, _LEFT)
        self.y = top
        label, lines = (
            voice.label("from") + voice.colon,
            [self.named(self.firm), *(self._address + self._contacts()) * voice.often(0.85)],
        )
        lines = self.chance.choice([[label, *lines]] * 3 + [lines, [f"{label.rstrip(' :')}: {lines[0]}", *lines[1:]]])
        for text in lines:
            self.line(text, x=ours)
        bottom, self.y = self.y, top
        if voice.often(0.3):
            self.y, theirs = bottom + self.step, ours
        self._to(theirs, is_labelled=True)
        self.y = max(self.y, bottom)

    def close(self, iban: str | None, signs: float = 0.3) -> None:
        """The signature and the footer, with the account if the text has not given it."""
        voice = self.voice
        self.space()
        must_sign = not self._is_named and voice.often(0.95 if self.truth["recipient"] else 0.4)
        if is_signed := voice.often(signs) or (must_sign and voice.often(0.5)):
            self.line(voice.word("closing").capitalize() + "," * voice.often(0.5))
            self.down(self.chance.choice([0, 1, 2]) * (not self.plain))
            self.line(voice.person()) if voice.often(0.6) else None
            self.line(voice.fake.job()) if voice.language == "en" and voice.often(0.3) else None
            self.line(self.named(self.firm)) if must_sign or voice.often(0.4) else None
        elif voice.often(0.2):
            self.line(voice.word("thanks", 2).capitalize() + " " + voice.words(0, 4))
        label = self.chance.choice(
            ["IBAN"] * 4 + [f"IBAN-{voice.label('number')}", f"{voice.label('customer', 'number')} IBAN"]
        )
        bank = (
            [f"{voice.fake.last_name()} {voice.word('bank', 1).title()}", f"{label}{voice.colon} {iban}"]
            if iban
            else []
        )
        if iban and voice.often(0.15):
            bank += [f"BIC {voice.fake.swift()}", f"IBAN{voice.colon} {voice.iban()}"]
        columns = [bank]
        if (must_sign and not is_signed) or voice.often(0.1 if self.plain else 0.5):
            staff = [f"{voice.label('staff')}{voice.colon} {voice.person()}"] * voice.often(0.4)
            columns = [[self.named(self.firm), *self._address], self._contacts() + staff, bank]
        is_in_columns = not self.plain and voice.often(0.6)
        for at, column in enumerate(filter(None, columns)):
            if is_in_columns:
                for row, text in enumerate(column):
                    self.canvas.put(text, _LEFT + 165 * at, _FOOT + row * self.canvas.size, 0.72)
            else:
                y = self.y + (at + 3) * self.step if self.plain else _FOOT + at * self.canvas.size * 1.2
                self.canvas.put(self.chance.choice([" · ", ", ", " - "]).join(column), _LEFT, y, 0.8)
