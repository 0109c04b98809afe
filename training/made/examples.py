"""Documents that are made from a seed."""

from random import Random

from corpus import Example

from made.forms import Form
from made.letters import Letter
from made.receipts import Receipt
from made.voice import Voice

_FORMS = 0.32
_RECEIPTS = 0.2
_SCANS = 0.65
# forms.toml has the words of these, and most in English.
_LOCALES_OF_FORMS = {"en_US": 10, "en_GB": 5, "en_CA": 1, "en_AU": 1, "de_DE": 3, "fr_FR": 2}
# How often the owner has set a date order, and how often that is the sender's.
_HAS_A_SETTING, _SETTING_FITS = 0.5, 0.92


def made_example(seed: int) -> Example:
    """Make a form, a letter or a receipt, digital or as a scan of some quality."""
    chance = Random(seed)
    is_a_form = chance.random() < _FORMS
    locale = chance.choices(list(_LOCALES_OF_FORMS), list(_LOCALES_OF_FORMS.values()))[0]
    voice = Voice(chance, locale if is_a_form else None)
    if is_a_form:
        form = Form(voice)
        canvas, truth = form.paper.canvas, form.truth
    elif voice.often(_RECEIPTS):
        receipt = Receipt(voice)
        canvas, truth = receipt.canvas, receipt.truth
    else:
        letter = Letter(voice)
        canvas, truth = letter.paper.canvas, letter.truth
    error_rate = chance.choice([0.003, 0.01, 0.02, 0.06]) if voice.often(_SCANS) else None
    order = voice.order if voice.often(_SETTING_FITS) else chance.choice(["DMY", "MDY"])
    return Example(str(seed), "made", canvas.pages(error_rate), truth, order if voice.often(_HAS_A_SETTING) else None)
