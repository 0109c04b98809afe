"""Writes the months' names, and the lists of words by which a hyphen at a line's end is judged.

Usage: word_lists.py

The names are from dateparser (BSD), which has them from the Unicode CLDR. The words are from pyspellchecker (MIT).
"""

import gzip

from dateparser.data.languages_info import language_order
from dateparser.languages.loader import default_loader
from spellchecker import SpellChecker

from scanward.daemon.fields.months import NAMES
from scanward.daemon.fields.rows import words_of
from scanward.daemon.ocr.layout.hyphens import HYPHENATING_LANGUAGES, word_list_of

_MONTHS = "january february march april may june july august september october november december"


def months_line(language: str) -> str:
    """Give a language's code, and then the names of each month in the form in which they are compared."""
    names = default_loader.get_locale(language).info
    months = [",".join(dict.fromkeys(map(words_of, names[month]))) for month in _MONTHS.split()]
    return "\t".join([language, *months]) + "\n"


if __name__ == "__main__":
    NAMES.write_text("".join(map(months_line, language_order)), encoding="utf-8")
    for each in HYPHENATING_LANGUAGES:
        words = sorted(word for word in SpellChecker(each) if word.isalpha())
        word_list_of(each).write_bytes(gzip.compress("\n".join(["", *words, ""]).encode(), mtime=0))
