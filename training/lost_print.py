"""Trains the network that sees where print is lost. `damage.py` sets its thresholds, and reports the figures.

Usage: lost_print.py CORPUS CACHE SCANS [--steps COUNT] [--made COUNT]

It learns from crops of sound pages, real and made, that `spoiling` wears and ruins afresh for each step.
"""

from random import Random

import kit
import numpy as np
import torch
from corpus import Example, all_examples, parser_with_folders
from spoiling.crops import HEIGHT, LOST, SOUND, WIDTH, Lesson, as_a_sheet, lesson_from
from spoiling.pages import made_page, real_page
from spoiling.scan import Scan
from torch import Tensor, nn

from scanward.daemon.ocr.quality.lost_print import CAUSES, WEIGHTS

_CROPS_A_STEP = 16
_PAGES_A_DOCUMENT = 3
_LEAST_WORDS = 5
# How often a crop is of a receipt, of other real post, and of a made page.
_SHARES = (0.45, 0.33, 0.22)
# A page is judged by its worst place, so the worst cells of a crop count most. These weigh the other losses.
_WEIGHT_OF_EACH_CELL = 2.0
_WEIGHT_OF_THE_CAUSE = 0.15
# A page is as large as many crops, and a false alarm in any of them counts.
_WEIGHT_OF_FALSE_ALARMS = 1.5
_FAR_BELOW = -1e4


class Seer(nn.Module):
    """Gives each cell of a page the log odds that print is lost there, and then a score for each cause."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(
            kit.convolution(2, 16, stride=2),
            kit.convolution(16, 32, stride=2),
            kit.convolution(32, 32),
            kit.convolution(32, 48, stride=2),
            kit.convolution(48, 48),
        )
        self.far = nn.Sequential(
            kit.convolution(48, 48, stride=2),
            kit.convolution(48, 48),
            kit.convolution(48, 48),
            nn.Upsample(scale_factor=2),
        )
        self.joined = kit.convolution(48, 32)
        self.head = nn.Conv2d(32, 1 + len(CAUSES), 1)
        nn.init.constant_(self.head.bias, -5)

    def forward(self, planes: Tensor) -> Tensor:
        near = self.near(planes)
        return self.head(self.joined(near + self.far(near)))


def loss_on(seer: Seer, lessons: list[Lesson]) -> Tensor:
    """Give the loss of some crops: by their worst cells, by each cell, and by their causes."""
    planes = torch.from_numpy(np.stack([each.planes for each in lessons]))
    cells = torch.from_numpy(np.stack([each.cells for each in lessons])).flatten(1)
    scores = seer(planes.contiguous(memory_format=torch.channels_last)).flatten(2)
    odds, is_lost, is_sound = scores[:, 0], cells == LOST, cells == SOUND
    is_ruined = is_lost.any(dim=1)
    missed = nn.functional.softplus(-odds.masked_fill(~is_lost, _FAR_BELOW).amax(dim=1))[is_ruined].sum()
    false_alarms = nn.functional.softplus(odds.masked_fill(~is_sound, _FAR_BELOW).amax(dim=1)).sum()
    by_cell = nn.functional.binary_cross_entropy_with_logits(odds, is_lost.float(), reduction="none")
    causes = torch.tensor([each.cause for each in lessons])[:, None].expand_as(cells)
    by_cause = nn.functional.cross_entropy(scores[:, 1:], causes, reduction="none") * is_lost
    loss = (missed + _WEIGHT_OF_FALSE_ALARMS * false_alarms) / len(lessons)
    loss += _WEIGHT_OF_EACH_CELL * (by_cell * (is_lost | is_sound)).mean()
    return loss + _WEIGHT_OF_THE_CAUSE * (by_cause.sum(dim=1) / is_lost.sum(dim=1).clamp(min=1)).mean()


def sheets_of(examples: list[Example]) -> list[Scan]:
    """Load the pages of those documents whose scans are sound, each as it is and with a worn sheet."""
    sheets = []
    for example in examples:
        if example.scan != "good":
            continue
        for page in example.pages[:_PAGES_A_DOCUMENT]:
            if sum(len(line.words) for line in page.lines) >= _LEAST_WORDS:
                scan = real_page(example.file, page, Random(example.name))
                sheets += [as_a_sheet(scan, 0), as_a_sheet(scan, scan.chance.randint(1, 2))]
    return sheets


def main() -> None:
    parser = parser_with_folders(__doc__)
    parser.add_argument("--steps", type=int, default=29_000)
    parser.add_argument("--made", type=int, default=350)
    options = parser.parse_args()
    examples = [each for each in all_examples(options.corpus, options.cache, options.scans) if not each.is_held_back]
    groups = [
        sheets_of([each for each in examples if each.is_a_receipt]),
        sheets_of([each for each in examples if not each.is_a_receipt]),
        [as_a_sheet(made_page(seed), seed % 3) for seed in range(options.made)],
    ]
    print(f"{[len(group) for group in groups]} sheets of receipts, other post and made pages", flush=True)
    torch.manual_seed(1)
    seer = Seer()

    def loss_of(chance: Random) -> Tensor:
        sheets = [chance.choice(group) for group in chance.choices(groups, _SHARES, k=_CROPS_A_STEP)]
        return loss_on(seer, [lesson_from(sheet, chance) for sheet in sheets])

    kit.fit(seer, loss_of, options.steps, options.cache / "lost_print.checkpoint")
    kit.export(seer, torch.zeros(1, 2, HEIGHT, WIDTH), WEIGHTS, {})


if __name__ == "__main__":
    main()
