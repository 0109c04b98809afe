"""How one made sender writes: its language's words, and its country's names, dates and amounts."""

import datetime
from functools import cache
from random import Random

from faker import Faker
from stdnum import iban

from scanward.daemon.basics.text import letters_only
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.countries import countries
from scanward.daemon.fields.currencies import SIGNS
from scanward.daemon.fields.known_senders import known_senders
from scanward.daemon.fields.lexicon import languages

# Faker's locales, and how often each is taken.
_LOCALES = {
    "en_GB": 14,
    "en_US": 12,
    "en_CA": 4,
    "en_AU": 3,
    "en_IE": 2,
    "en_IN": 1,
    "en_NZ": 1,
    "de_DE": 14,
    "de_AT": 2,
}
_LOCALES |= {"de_CH": 3, "fr_FR": 7, "fr_CH": 1, "fr_CA": 1, "nl_NL": 5, "nl_BE": 1, "es_ES": 4, "es_MX": 1, "it_IT": 4}
_LOCALES |= {"pt_PT": 2, "pt_BR": 1, "sv_SE": 3, "da_DK": 2, "no_NO": 2, "pl_PL": 3, "cs_CZ": 2, "fi_FI": 2}
_LEGAL_FORMS = {
    "GB": "Ltd|Limited|plc|LLP",
    "US": "Inc.|LLC|Corp.|Co.",
    "DE": "GmbH|AG|GmbH & Co. KG|e.V.",
    "FR": "SARL|SAS|S.A.",
}
_LEGAL_FORMS |= {
    "NL": "B.V.|N.V.",
    "ES": "S.L.|S.A.",
    "IT": "S.r.l.|S.p.A.",
    "PT": "Lda|S.A.",
    "SE": "AB",
    "DK": "ApS|A/S",
}
_LEGAL_FORMS |= {"NO": "AS", "PL": "Sp. z o.o.|S.A.", "CZ": "s.r.o.|a.s.", "FI": "Oy", "AU": "Pty Ltd", "IN": "Pvt Ltd"}
_LEGAL_FORMS |= {"AT": "GmbH|KG", "CH": "AG|GmbH|SA", "BE": "BV|NV"}
_WITHOUT_IBANS = ("US", "CA", "AU", "IN", "NZ", "MX", "BR")
_WITH_A_POINT = ("GB", "US", "CA", "AU", "IE", "IN", "NZ", "CH", "MX")
_WITH_DOTS = ("DE", "AT", "CH", "NO", "DK", "PL", "CZ", "FI")
_COMPOUNDING = ("de", "nl", "sv", "da", "nb", "fi")
_FROM_TO = {"en": [" to ", " to ", " through ", " thru "], "de": [" bis ", " bis "], "fr": [" au ", " au "]}
_HEAD_FIRST = ("fr", "es", "it", "pt", "pl", "cs")


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale)


class Voice:
    """All is chosen once, as a sender's template is."""

    def __init__(self, chance: Random, locale: str | None = None) -> None:
        self.chance = chance
        locale = locale or chance.choices(list(_LOCALES), list(_LOCALES.values()))[0]
        self.language, self.land = locale.replace("no_", "nb_").split("_")
        self.country = countries()[self.land]
        self.fake = _faker(locale)
        self.fake.seed_instance(chance.getrandbits(32))
        self.currency = self.country.currency if self.often(0.92) else chance.choice(["EUR", "USD", "GBP"])
        is_at_home = self.currency == self.country.currency
        signs = SIGNS[self.currency]
        self.sign = (
            signs[0]
            if self.often(0.7) and (is_at_home or signs[0] not in SIGNS[self.country.currency])
            else chance.choice(signs[1:])
        )
        self.shows_its_sign = self.often(0.75) or not is_at_home
        self.signs_all_amounts = self.often(0.5)
        has_point = (self.land in _WITH_A_POINT) == self.often(0.93)
        self._point, self._group = (
            (".", chance.choice(",,,'" if self.land == "CH" else ",")) if has_point else (",", chance.choice(".. "))
        )
        self._group *= self.often(0.75)
        self._sign_form = chance.choice(
            ["{s}{a}", "{s}{a}", "{s} {a}"] if has_point else ["{a} {s}", "{a} {s}", "{a}{s}", "{s} {a}"]
        )
        self.order: DateOrder = self.country.orders[0] if self.often(0.96) else "DMY"
        self._date_forms = [self._date_form(), self._date_form()]
        self.cased = chance.choice([str.upper, str.title, *[_capitalized] * 4])
        self.colon = chance.choice([":", ":", "", " :" if self.language == "fr" else ":"])

    def often(self, share: float) -> bool:
        return self.chance.random() < share

    def some_word(self) -> str:
        """Faker has English words for one locale only, and Latin for the others."""
        words = _faker("en_US" if self.language == "en" else self.fake.locales[0]).get_words_list()
        return self.chance.choice(words)

    def word(self, cue: str, first: int | None = None) -> str:
        """One of a cue's words, or of its `first` few. Those that are listed first are the commonest."""
        words = (languages()[self.language].get(cue) or languages()["any"].get(cue) or languages()["en"][cue])[:first]
        return self.chance.choices(words, [1 / (rank + 1) for rank in range(len(words))])[0]

    def label(self, *cues: str) -> str:
        """Such as "Invoice date". Now and then a word is one that no language file has."""
        words = [self.some_word() if self.often(0.025) else self._part(cue) for cue in cues]
        if len(words) == 2 and self.language in _COMPOUNDING and self.often(0.6):
            return self.cased(words[0] + self.chance.choice(["", "s", "-"]) + words[1].lower())
        return self.cased(" ".join(reversed(words) if self.language in _HEAD_FIRST else words))

    def _part(self, cue: str) -> str:
        if cue == "number" and self.often(0.6):
            return self.chance.choice(["no.", "no", "#"] if self.language == "en" else ["nr.", "nr", "n°"])
        return self.word(cue, 1 if cue == "date" and self.often(0.8) else None)

    def words(self, least: int, most: int) -> str:
        """A part of a sentence."""
        count = self.chance.randint(least, most)
        return " ".join(self.word("common") if self.often(0.45) else self.some_word() for _ in range(count))

    def sentence(self, *middle: str) -> str:
        return _capitalized(" ".join(filter(None, [self.words(0, 5), *middle, self.words(0, 5)]))) + "."

    def item(self) -> str:
        return self.cased(" ".join(self.some_word() for _ in range(self.chance.randint(1, 3))))

    def amount(self, cents: int, *, is_total: bool = False, sign: str | None = None) -> str:
        digits = f"{abs(cents) / 100:,.2f}".translate({ord(","): self._group, ord("."): self._point})
        if sign or (self.shows_its_sign and (is_total or self.signs_all_amounts)):
            digits = self._sign_form.format(s=sign or self.sign, a=digits)
        return digits if cents >= 0 else self.chance.choice([f"-{digits}", f"-{digits}", f"{digits}-"])

    def _date_form(self) -> str:
        year = self.chance.choice(["{y}", "{y}", "{y}", "{yy}"])
        if self.order == "MDY":
            forms = [f"{{mm}}/{{dd}}/{year}", f"{{m}}/{{d}}/{year}", "{month} {d}, {y}", "{mon} {d}, {y}"]
        elif self.land in _WITH_DOTS:
            forms = [f"{{dd}}.{{mm}}.{year}"] * 4 + ["{d}.{m}.{y}", "{d}. {month} {y}"]
        else:
            forms = [f"{{dd}}/{{mm}}/{year}"] * 2 + [f"{{dd}}-{{mm}}-{year}", "{d} {month} {y}", "{d} {month} {y}"]
        return "{y}-{mm}-{dd}" if self.often(0.6 if self.land == "SE" else 0.07) else self.chance.choice(forms)

    def day(self, day: datetime.date) -> str:
        month = languages()[self.language]["months"][day.month - 1]
        parts = {"d": day.day, "dd": f"{day:%d}", "m": day.month, "mm": f"{day:%m}", "y": day.year, "yy": f"{day:%y}"}
        return self._date_forms[self.often(0.1)].format(month=month, mon=month[:3], **parts)

    def period(self, start: datetime.date, end: datetime.date) -> str:
        joint = self.chance.choice([" - ", " - ", " – ", *_FROM_TO.get(self.language, [])])
        first = self.day(start)
        if any(map(str.isalpha, first)) and self.often(0.3):
            first = first.removesuffix(str(start.year)).rstrip(", ")
        return f"{first}{joint}{self.day(end)}"

    def some_day(self) -> datetime.date:
        return datetime.date(2012, 1, 1) + datetime.timedelta(days=self.chance.randrange(14 * 365))

    def brand(self) -> str:
        if self.often(0.1):
            return self.chance.choice(list(known_senders().values()))
        if self.often(0.08):
            return self._coined_name()
        name = self.chance.choice(
            [self.fake.last_name, self.fake.last_name, self.fake.city, lambda: self.some_word().title()]
        )()
        trade = _capitalized(self.word("trade") if self.often(0.5) else self.some_word())
        forms = [f"{name} {trade}"] * 5 + [f"{trade} {name}", f"{name} {self.some_word().title()} {trade}", name]
        if self.often(0.02):
            return f"{name} {self.chance.choice(list(SIGNS))} {trade}"  # as a firm that draws with CAD
        return self.chance.choice(
            [*forms, f"{name} & {self.fake.last_name()}", f"{name}{trade.lower()}", self.person()]
        )

    def _coined_name(self) -> str:
        """Make up a name of one word, or of initials."""
        if self.often(0.3):
            return self.fake.lexify("?" * self.chance.randint(3, 4)).upper()
        return self.fake.last_name()[:4] + self.chance.choice(
            ["ia", "ex", "ium", "ora", "ly", "o", "is", "tech", "net"]
        )

    def firm(self, brand: str, share: float = 0.7) -> str:
        form = self.chance.choice(_LEGAL_FORMS.get(self.land, "Ltd|Inc.|S.A.").split("|"))
        return f"{brand}{',' * (self.land == 'US' and self.often(0.5))} {form}" if self.often(share) else brand

    def person(self) -> str:
        return f"{self.fake.first_name()} {self.fake.last_name()}"

    def address(self) -> list[str]:
        lines = self.fake.address().splitlines()
        if len(lines) > 2 and self.often(0.7):
            lines = [lines[-3], " ".join(lines[-2:])] if self.land in ("GB", "IE") else lines[-2:]
        if self.often(0.12):
            lines.append(self.country.places.split(", ")[self.land in ("US", "GB") and self.often(0.5)])
        return lines

    def town(self) -> str:
        return self.chance.choice(self.country.places.split(", ")[2:]) if self.often(0.4) else self.fake.city()

    def phone(self) -> str:
        return (
            f"{self.label('phone')}{self.colon} {self.fake.phone_number()}"
            if self.often(0.8)
            else self.fake.phone_number()
        )

    def site(self, brand: str) -> str:
        ending = self.chance.choice(["com", *(self.country.domains or [self.land.lower()])])
        brand = brand if self.often(0.85) else self.brand()
        name = letters_only(brand if self.often(0.6) else brand.split()[0])
        return f"{self.chance.choice(['www.', 'www.', 'info@'])}{name}.{ending}"

    def tax_id(self) -> str:
        prefix = "" if self.land in _WITHOUT_IBANS else self.land
        return f"{self.label('tax_id')}{self.colon} {prefix}{self.fake.numerify('#########')}"

    def iban(self) -> str | None:
        if self.land in _WITHOUT_IBANS:
            return None
        number = self.fake.iban()
        if not iban.is_valid(number, check_country=False):
            digits = self.fake.numerify("#" * 18)
            number = f"DE{iban.calc_check_digits(f'DE00{digits}')}{digits}"
        return iban.format(number) if self.often(0.7) else number

    def code(self, year: int) -> str:
        forms = [
            "#####",
            "######",
            "####",
            "###",
            "%#",
            "#########",
            f"{year}-####",
            f"{year}/###",
            "??-#####",
            "?#######",
        ]
        forms += [
            f"???/{year}/####",
            f"??-{year}-####",
            "???-###",
            "####-####-##",
            "#### ####",
            f"{year}####",
            "???####",
        ]
        return self.fake.bothify(self.chance.choice(forms)).upper()


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
