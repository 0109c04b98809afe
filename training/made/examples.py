"""Documents that are made from a seed."""

from random import Random

from corpus import Example

from made.letters import Letter
from made.receipts import Receipt
from made.voice import Voice

_RECEIPTS, _SCANS = 0.25, 0.65
# How often the owner has set a date order, and how often that is the sender's.
_HAS_A_SETTING, _SETTING_FITS = 0.5, 0.92


def made_example(seed: int) -> Example:
    """A letter or a receipt, digital or as a scan of some quality."""
    chance = Random(seed)
    voice = Voice(chance)
    if voice.often(_RECEIPTS):
        receipt = Receipt(voice)
        canvas, truth = receipt.canvas, receipt.truth
    else:
        letter = Letter(voice)
        canvas, truth = letter.paper.canvas, letter.truth
    error_rate = chance.choice([0.003, 0.01, 0.02, 0.06]) if voice.often(_SCANS) else None
    order = voice.order if voice.often(_SETTING_FITS) else chance.choice(["DMY", "MDY"])
    return Example(str(seed), "made", canvas.pages(error_rate), truth, order if voice.often(_HAS_A_SETTING) else None)
