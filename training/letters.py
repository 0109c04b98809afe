"""Trains the small reader of letters, and reports how it agrees with its teacher on senders that it has not seen.

Usage: letters.py CORPUS CACHE SCANS [--steps COUNT] [--made COUNT]

It learns from made lines in the fonts of `fonts.toml`, and from real lines as PP-OCRv6 read them.
"""

import pickle
from random import Random

import kit
import torch
from corpus import Example, all_examples, parser_with_folders
from lettering.cuttings import real_pieces
from lettering.printing import Piece, made_piece
from lettering.texts import ALPHABET
from torch import Tensor, nn

from scanward.daemon.ocr.quick.small_reader import GAP, LINE_HEIGHT, WEIGHTS, side_by_side

_CHANNELS = 160
_BLOCKS = 4
# In frames: how far along the line one block looks.
_REACH = 7
# In pixels: the width of the strip that is one batch.
_BATCH_WIDTH = 10_240
_SHARE_REAL = 0.3
_CUTS_A_LINE = 3
_SURE = 0.95
# Class 0 is the CTC blank.
_CLASS_OF = {char: number for number, char in enumerate(ALPHABET, 1)}


class Block(nn.Module):
    """Mixes each channel along the line, and then the channels of each frame."""

    def __init__(self) -> None:
        super().__init__()
        self.along = nn.Conv2d(_CHANNELS, _CHANNELS, (1, _REACH), padding=(0, _REACH // 2), groups=_CHANNELS)
        self.norm = nn.BatchNorm2d(_CHANNELS)
        self.widen = nn.Linear(_CHANNELS, 2 * _CHANNELS)
        self.narrow = nn.Linear(2 * _CHANNELS, _CHANNELS)

    def forward(self, frames: Tensor) -> Tensor:
        mixed = self.norm(self.along(frames)).permute(0, 2, 3, 1)
        return frames + self.narrow(self.widen(mixed).relu()).permute(0, 3, 1, 2)


class Reader(nn.Module):
    """Gives the score of each character in each frame of a strip."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            kit.convolution(1, 16, stride=2),
            kit.convolution(16, 48, stride=2),
            kit.convolution(48, 64, stride=(2, 1)),
            nn.Conv2d(64, _CHANNELS, (LINE_HEIGHT // 8, 1)),
            *(Block() for _ in range(_BLOCKS)),
            nn.BatchNorm2d(_CHANNELS),
        )
        self.head = nn.Linear(_CHANNELS, len(ALPHABET) + 1)

    def forward(self, strip: Tensor) -> Tensor:
        return self.head(self.body(strip)[0, :, 0].T)


def loss_on(reader: Reader, pieces: list[Piece]) -> Tensor:
    """Give the CTC loss a character."""
    strip, frames = side_by_side([line for line, _ in pieces])
    padded = nn.functional.pad(torch.from_numpy(strip), (0, _BATCH_WIDTH - strip.shape[1]))
    scores = reader(padded[None, None]).log_softmax(1)
    counts = [len(own) for own in frames]
    rows = nn.utils.rnn.pad_sequence([torch.arange(own.start, own.stop) for own in frames])
    by_line = nn.functional.embedding(rows, scores)
    classes = torch.tensor([_CLASS_OF[char] for char in "".join(text for _, text in pieces)])
    lengths = [len(text) for _, text in pieces]
    return nn.functional.ctc_loss(by_line, classes, counts, lengths, reduction="sum", zero_infinity=True) / len(classes)


def draw_batch(made: list[Piece], real: list[Piece], chance: Random) -> list[Piece]:
    """Draw as many pieces as fit in one strip."""
    pieces, room, misfits = [], _BATCH_WIDTH, 0
    while misfits < 3:
        piece = chance.choice(real if chance.random() < _SHARE_REAL else made)
        width = piece[0].shape[1] + GAP + 3
        if width <= room:
            pieces.append(piece)
            room -= width
        else:
            misfits += 1
    return pieces


def cut_up(examples: list[Example], cuts_a_line: int) -> list[Piece]:
    """Give the pieces of some documents' lines."""
    pieces = []
    for example in examples:
        pieces += real_pieces(example, cuts_a_line, Random(example.name))
    return pieces


@torch.no_grad()
def report(name: str, reader: Reader, pieces: list[Piece]) -> None:
    """Print how many pieces the reader is sure of, and how many of those it reads as labelled."""
    right = sure = sure_and_right = 0
    for line, text in pieces:
        chances, classes = reader(torch.from_numpy(side_by_side([line])[0])[None, None]).softmax(1).max(1)
        read = "".join(ALPHABET[number - 1] for number in classes.unique_consecutive().tolist() if number).strip()
        is_sure = bool((chances[classes > 0] > 0.5).all() and chances.mean() > _SURE)
        right += read == text
        sure += is_sure
        sure_and_right += is_sure and read == text
    print(f"{name}: {right} of {len(pieces)} pieces are read as labelled, and {sure_and_right} of the {sure} sure ones")


def main() -> None:
    parser = parser_with_folders(__doc__)
    parser.add_argument("--steps", type=int, default=16_000)
    parser.add_argument("--made", type=int, default=200_000)
    options = parser.parse_args()
    examples = all_examples(options.corpus, options.cache, options.scans)
    kept = options.cache / f"pieces-{options.made}.pickle"
    if not kept.exists():
        made = [made_piece(Random(seed)) for seed in range(options.made)]
        real = cut_up([each for each in examples if not each.is_held_back], _CUTS_A_LINE)
        kept.write_bytes(pickle.dumps((made, real)))
    made, real = pickle.loads(kept.read_bytes())
    print(f"{len(made)} made pieces and {len(real)} real ones", flush=True)
    torch.manual_seed(1)
    reader = Reader()
    checkpoint = options.cache / "letters.checkpoint"
    kit.fit(reader, lambda chance: loss_on(reader, draw_batch(made, real, chance)), options.steps, checkpoint)
    kit.export(reader, torch.zeros(1, 1, LINE_HEIGHT, 64), WEIGHTS, {"alphabet": ALPHABET})
    report("unseen senders", reader, cut_up([each for each in examples if each.is_held_back], 1))


if __name__ == "__main__":
    main()
