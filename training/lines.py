"""Trains the small finder of lines, and reports how it agrees with its teacher on senders that it has not seen.

Usage: lines.py CORPUS CACHE SCANS [--steps COUNT] [--made COUNT]

It learns the maps that PP-OCRv6's detector makes of real pages and of made ones.
"""

import pickle
from random import Random

import cv2
import kit
import numpy as np
import torch
from corpus import Example, all_examples, parser_with_folders
from spoiling.pages import made_page
from spoiling.wear import MARKS, OF_THE_SHEET, wear
from torch import Tensor, nn

from scanward.daemon.model.page import Original
from scanward.daemon.ocr.quick.ink import Pixels
from scanward.daemon.ocr.quick.line_finder import WEIGHTS, at_finding_size, teachers_map
from scanward.daemon.sources import sheets

# In pixels.
_WIDTH = 224
_HEIGHT = 160
_CROPS_A_STEP = 12
_PAGES_A_DOCUMENT = 3
# How often a crop is of a receipt, of other real post, and of a made page.
_SHARES = (0.28, 0.5, 0.22)
# The teacher takes a place for text above this likelihood.
_IS_TEXT = 0.3

# A grey page at the size for finding lines, and the teacher's map of it, from 0 to 255.
Lesson = tuple[Pixels, Pixels]


class Finder(nn.Module):
    """Gives each pixel the log odds that it lies on the middle of a line."""

    def __init__(self) -> None:
        super().__init__()
        layer = kit.convolution
        self.to_a_fourth = nn.Sequential(layer(1, 16, stride=2), layer(16, 24, stride=2), layer(24, 24))
        self.to_an_eighth = nn.Sequential(layer(24, 48, stride=2), layer(48, 48))
        self.widest = nn.Sequential(
            layer(48, 48, stride=2), layer(48, 48), layer(48, 48, dilation=2), nn.Upsample(scale_factor=2)
        )
        self.back = nn.Sequential(layer(48, 24), nn.Upsample(scale_factor=2))
        self.joined = layer(24, 24)
        self.head = nn.Sequential(nn.Conv2d(24, 16, 1), nn.PixelShuffle(4))

    def forward(self, page: Tensor) -> Tensor:
        fourth = self.to_a_fourth(page)
        eighth = self.to_an_eighth(fourth)
        return self.head(self.joined(fourth + self.back(eighth + self.widest(eighth))))


def taught(pixels: Pixels) -> Lesson:
    """Have the teacher map a page."""
    page = at_finding_size(pixels)
    return page, (255 * teachers_map(page)).astype(np.uint8)


def real_lessons(examples: list[Example]) -> list[Lesson]:
    """Map the first pages of some documents."""
    lessons = []
    for example in examples:
        for page in example.pages[:_PAGES_A_DOCUMENT]:
            lessons.append(taught(np.asarray(sheets.upright(Original(example.file), page.source).convert("L"))))
    return lessons


def made_lesson(seed: int) -> Lesson:
    """Map a made page with a few marks on it."""
    page = made_page(seed)
    wear(page, OF_THE_SHEET, seed % 3)
    wear(page, MARKS, 4)
    return taught(page.pixels.clip(0, 255).astype(np.uint8))


def crop_of(lesson: Lesson, chance: Random) -> tuple[Pixels, Pixels]:
    """Cut out a piece of a page and of its map, scaled, turned and scanned anew."""
    page, likelihoods = lesson
    for _ in range(4):  # most of a page is empty
        x, y = chance.randrange(page.shape[1]), chance.randrange(page.shape[0])
        if likelihoods[max(y - 16, 0) : y + 16, max(x - 16, 0) : x + 16].any():
            break
    angle = chance.choices([0, 90, 180, 270], [88, 4, 4, 4])[0] + chance.choice([0, 0, 0.6, 0.6, 2.5]) * chance.gauss(
        0, 1
    )
    move = cv2.getRotationMatrix2D((x, y), angle, chance.choice([1, chance.triangular(0.7, 1.5, 1)]))
    move[:, 2] += (_WIDTH / 2 - x, _HEIGHT / 2 - y)
    grey = cv2.warpAffine(page, move, (_WIDTH, _HEIGHT), borderValue=chance.choice([255, 255, 30])).astype(np.float32)
    if chance.random() < 0.3:
        grey = cv2.GaussianBlur(grey, (0, 0), chance.uniform(0.3, 0.9))
    if chance.random() < 0.5:
        paper = chance.uniform(130, 255)
        grey = paper * (1 - chance.uniform(0.35, 1) * (1 - grey / 255))
        grey += np.random.default_rng(chance.getrandbits(32)).standard_normal(grey.shape, np.float32) * chance.uniform(
            0, 5
        )
    if chance.random() < 0.04:
        grey = 255 - grey
    return grey / 127.5 - 1, cv2.warpAffine(likelihoods, move, (_WIDTH, _HEIGHT)) / np.float32(255)


def loss_on(finder: Finder, crops: list[tuple[Pixels, Pixels]]) -> Tensor:
    """Give the cross entropy with the teacher's maps, and the Dice loss."""
    pages, wanted = (torch.from_numpy(np.stack(each))[:, None] for each in zip(*crops, strict=True))
    odds = finder(pages.contiguous(memory_format=torch.channels_last))
    chances = odds.sigmoid()
    dice = 1 - 2 * (chances * wanted).sum() / (chances.square().sum() + wanted.square().sum() + 1)
    return 3 * nn.functional.binary_cross_entropy_with_logits(odds, wanted) + dice


@torch.no_grad()
def report(finder: Finder, lessons: list[Lesson]) -> None:
    """Print the share of the places that either takes for text on which both agree."""
    both = either = 0
    for page, likelihoods in lessons:
        ours = finder(torch.from_numpy(page / np.float32(127.5) - 1)[None, None])[0, 0].sigmoid().numpy() > _IS_TEXT
        theirs = likelihoods > 255 * _IS_TEXT
        both += (ours & theirs).sum()
        either += (ours | theirs).sum()
    print(f"On {len(lessons)} pages of unseen senders, the maps overlap by {both / either:.1%}")


def main() -> None:
    parser = parser_with_folders(__doc__)
    parser.add_argument("--steps", type=int, default=12_000)
    parser.add_argument("--made", type=int, default=130)
    options = parser.parse_args()
    examples = all_examples(options.corpus, options.cache, options.scans)
    seen = [each for each in examples if not each.is_held_back]
    kept = options.cache / f"maps-{options.made}.pickle"
    if not kept.exists():
        receipts = real_lessons([each for each in seen if each.is_a_receipt][::2])
        post = real_lessons([each for each in seen if not each.is_a_receipt])
        kept.write_bytes(pickle.dumps([receipts, post, list(map(made_lesson, range(options.made)))]))
    groups = pickle.loads(kept.read_bytes())
    torch.manual_seed(1)
    finder = Finder()

    def loss_of(chance: Random) -> Tensor:
        lessons = [chance.choice(group) for group in chance.choices(groups, _SHARES, k=_CROPS_A_STEP)]
        return loss_on(finder, [crop_of(lesson, chance) for lesson in lessons])

    kit.fit(finder, loss_of, options.steps, options.cache / "lines.checkpoint")
    kit.export(nn.Sequential(finder, nn.Sigmoid()), torch.zeros(1, 1, _HEIGHT, _WIDTH), WEIGHTS, {})
    report(finder, real_lessons([each for each in examples if each.is_held_back][::5]))


if __name__ == "__main__":
    main()
