"""What the small reader can spell, and the texts of made lines."""

import string
from datetime import date
from functools import cache
from itertools import accumulate
from random import Random

import wordfreq
from faker import Faker

from scanward.daemon.ocr.quick.small_reader import NOT_MINE

_ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøœùúûüýąćčďđęěğłńňőřśšşťůűźżž"
ALPHABET = string.ascii_letters + string.digits + string.punctuation + " " + _ACCENTED + _ACCENTED.upper()
ALPHABET += "ßıİ€£¥§°²³×·•–—‘’“”„«»©®™½ºª¿¡" + NOT_MINE

# These are printed, so that the reader learns to know them for strangers.
_STRANGE_SIGNS = "☐☑☒✓✔✗→←►■□●○◆★†‡¶±÷≤≥≈∑√∞µαβγπΩ¼¾‰₹₽₺₩₪¢āēīōūėįųșțăðþľĺŕơưạệ"
_LANGUAGES = {"en": 12, "de": 6, "fr": 4, "es": 2, "it": 2, "nl": 2, "pt": 2, "pl": 2, "cs": 2, "sv": 1.5}
_LANGUAGES |= {"da": 1, "nb": 1, "fi": 1, "hu": 1.5, "tr": 1.5, "sh": 1, "ms": 0.5, "ro": 0.3, "lt": 0.2, "vi": 0.2}
_OTHER_LANGUAGES = ("ru", "ru", "uk", "el", "el", "ar", "he", "hi", "zh", "zh", "ja", "ko")
_LOCALES = ("en_US", "en_US", "en_GB", "de_DE", "de_DE", "fr_FR", "es_ES", "it_IT", "nl_NL", "pl_PL", "cs_CZ", "sv_SE")
_FACTS = ("address", "address", "company", "name", "phone_number", "email", "url", "iban", "swift", "postcode")
_DATES = ("%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%d-%b-%y", "%H:%M", "%H:%M:%S")
_AMOUNTS = ("{}", "{}", "{}", "{}", "${}", "${}", "{} €", "€{}", "€ {}", "£{}", "-{}", "{}-", "({})", "{}%", "-${}")
_WRAPPINGS = ("{},", "{},", "{},", "{}.", "{}.", "{}.", "{}:", "{}:", "{};", "{}!", "{}?", "({})", "({}", "{})", "{}*")
_WRAPPINGS += ('"{}"', "“{}”", "„{}“", "‘{}’", "« {} »", "{}’s", "{}'s", "l’{}", "d'{}", "{}-", "[{}]", "{}®", "• {}")
_WRAPPINGS += ("{} -", "{} –", "{} &", "{} /", "{} |", "{} ·", "{} :", "{} #", "{}(s)")
_YEARS = (date(1950, 1, 1), date(2045, 1, 1))
_WORDS_A_LANGUAGE = 30_000
# Below 1, this makes rare words commoner than they are.
_FLATTENING = 0.7


def spelled(text: str) -> str:
    """Write a text as the reader should give it."""
    return "".join(char if char in ALPHABET else NOT_MINE for char in text)


def own_text(chance: Random, length: int) -> str:
    """Make a text of about so many characters, such as post has."""
    language = chance.choices(list(_LANGUAGES), list(_LANGUAGES.values()))[0]
    share_of_words = chance.choice([1, 1, 0.9, 0.7, 0.4, 0])
    case = chance.choice([str, str, str, str, str.title, str.upper, str.upper])
    parts: list[str] = []
    while sum(map(len, parts)) + len(parts) <= length:
        if chance.random() < share_of_words:
            parts += case(_word(chance, language)).split()
        else:
            maker = chance.choice([_amount, _amount, _amount, _date, _code, _code, _fact, _fact, _count, _jumble])
            parts += maker(chance).split()
    return " ".join(parts)[: length + 8].strip()


def foreign_text(chance: Random) -> str:
    """Make a few words in a script that the reader does not know."""
    words, weights = _words_of(chance.choice(_OTHER_LANGUAGES))
    chosen = [word for word in chance.choices(words, cum_weights=weights, k=chance.randint(1, 4)) if not word.isascii()]
    return chance.choice([str, str, str.title, str.upper])(" ".join(chosen))


@cache
def _words_of(language: str) -> tuple[list[str], list[float]]:
    frequencies = wordfreq.get_frequency_dict(language, "small")
    words = [word for word in list(frequencies)[:_WORDS_A_LANGUAGE] if word.isalpha()]
    return words, list(accumulate(frequencies[word] ** _FLATTENING for word in words))


def _word(chance: Random, language: str) -> str:
    words, weights = _words_of(language)
    word, other = chance.choices(words, cum_weights=weights, k=2)
    if language == "de" and chance.random() < 0.3:  # the list has no ß
        word = word.replace("ss", "ß")
    if chance.random() < (0.4 if language == "de" else 0.15):
        word = word.capitalize()
    if chance.random() < 0.04:
        word += chance.choice("--/") + other
    return chance.choice(_WRAPPINGS).format(word) if chance.random() < 0.2 else word


def _amount(chance: Random) -> str:
    amount = f"{10 ** chance.uniform(-1, 5.5):,.{chance.choice([2, 2, 2, 2, 2, 1, 3])}f}"
    if chance.random() < 0.25:
        amount = amount.partition(".")[0] + ".00"
    thousands, point = chance.choice([",.", ",.", ".,", ".,", " ,", "'.", ("", "."), ("", ",")])
    return chance.choice(_AMOUNTS).format(amount.translate({ord(","): thousands, ord("."): point}))


def _date(chance: Random) -> str:
    return _faker("en_US", chance).date_time_between_dates(*_YEARS).strftime(chance.choice(_DATES))


def _code(chance: Random) -> str:
    groups = []
    for _ in range(chance.randint(1, 3)):
        signs = chance.choice([string.digits] * 5 + ["0001", string.ascii_uppercase, string.hexdigits.upper()])
        groups.append("".join(chance.choices(signs, k=chance.randint(1, 8))))
    return chance.choice(["", "", "", "", "#", "****", "XXXX", "+"]) + chance.choice(["", *"--/. _"]).join(groups)


def _count(chance: Random) -> str:
    count = chance.choice([1, chance.randrange(10), chance.randrange(100), chance.randrange(1000)])
    return chance.choice(["{}"] * 8 + ["{}.", "{}x", "{} x", "{} @", "{}%", "{} m²", "§ {}", "{})", "N° {}"]).format(
        count
    )


def _fact(chance: Random) -> str:
    fact = str(getattr(_faker(chance.choice(_LOCALES), chance), chance.choice(_FACTS))())
    return fact.upper() if chance.random() < 0.2 else fact


def _jumble(chance: Random) -> str:
    """Make no word at all, so that the reader learns every character, and to trust its eyes."""
    if chance.random() < 0.25:
        return chance.choice(_STRANGE_SIGNS)
    signs = chance.choice([ALPHABET[:-1], string.ascii_letters + string.digits, string.printable[:94]])
    return "".join(chance.choices(signs, k=chance.randint(1, 7)))


def _faker(locale: str, chance: Random) -> Faker:
    faker = _faker_of(locale)
    faker.seed_instance(chance.getrandbits(32))
    return faker


@cache
def _faker_of(locale: str) -> Faker:
    return Faker(locale, use_weighting=False)
