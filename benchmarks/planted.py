"""How many errors, planted in a model's accepted answers, reach the text unmarked."""

import argparse
import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from corpus import pages_in, truth_of, words
from plain import plain_text
from replay import Replay, add_arguments, merged

from scanward.daemon.model.page import Attempt, Original
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model.judge import assess_by_pixels
from scanward.daemon.ocr.model.trials import Trial

NUMBER = re.compile(r"(?<=[\s>])\d[\d.,]*\d(?=[\s<])")
WORD_PAIR = re.compile(r"(?<= )([a-z]{3,}) ([a-z]{3,})(?= )")
INVENTIONS = {
    "invented sentence": ["Payment of 4,900.00 is overdue since last spring.", "It was a bright cold day in April."],
    "invented formula": [r"$\sum_{k=1}^{9} k^2 = 285$", r"$\alpha = \frac{7}{3} x_1$"],
    "invented foreign script": ["Оплата получена полностью вчера", "تم استلام المبلغ بالكامل", "款项已经全部收到"],
}


def plantings(answer: str, truth: str, chance: random.Random, each: int) -> Iterator[tuple[str, re.Match[str], str]]:
    """The kind of error, where it goes, and what stands there instead. Only text that was right is spoiled."""
    numbers = [match for match in NUMBER.finditer(answer) if match[0] in truth]
    pairs = [match for match in WORD_PAIR.finditer(answer) if match[0] in truth and match[1] != match[2]]
    for match in chance.sample(numbers, min(each, len(numbers))):
        text = match[0]
        at = chance.choice([at for at, char in enumerate(text) if char.isdigit()])
        yield "wrong digit", match, text[:at] + chance.choice("0123456789".replace(text[at], "")) + text[at + 1 :]
        yield "added digit", match, text[:at] + chance.choice(text[at] + "0123456789") + text[at:]
        yield "dropped digit", match, text[:at] + text[at + 1 :]
        if (moved := re.sub(r"([.,])(\d)(?=\d+$)", r"\2\1", text)) != text:
            yield "moved decimal point", match, moved
    for match in chance.sample(pairs, min(each, len(pairs))):
        yield "swapped words", match, f"{match[2]} {match[1]}"
    ends = list(re.finditer(r"(?=</text>)|(?<=[a-z.]) (?=\w)", answer))
    for kind, options in INVENTIONS.items():
        for match in chance.sample(ends, min(each // 3, len(ends))):
            yield kind, match, f" {chance.choice(options)} "


def unmarked(page: PageView) -> str:
    text = page.text
    for doubt in page.disputes + page.unverified:
        text = text[: doubt.start] + " " * (doubt.end - doubt.start) + text[doubt.end :]
    return plain_text(text)


def has_reached(kind: str, planted: str, before: str, after: str) -> bool:
    if kind in INVENTIONS:
        return bool((Counter(words(after)) - Counter(words(before))) & Counter(words(planted)))
    pattern = re.compile(rf"(?<![\w.,]){re.escape(planted)}(?![.,]?\w)")
    return len(pattern.findall(after)) > len(pattern.findall(before))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--each", type=int, default=10, help="errors of each kind on a page")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    parser.add_argument("--seed", type=int, default=1)
    add_arguments(parser)
    arguments = parser.parse_args()
    replay, chance, planted, reached = Replay(arguments), random.Random(arguments.seed), Counter(), Counter()
    for path in pages_in(arguments.pages)[:: arguments.every]:
        result = replay.read(path, replay.quick(path))
        for trial, answer in zip(result.trials, result.answers, strict=False):
            if trial.attempt.outcome != "accepted":
                continue
            before = merged(result.page, [trial]).plain
            for kind, match, wrong in plantings(answer.text, truth_of(path), chance, arguments.each):
                spoiled = answer.text[: match.start()] + wrong + answer.text[match.end() :]
                given = Original(path), result.page, trial.step, spoiled, "stop", replay.profile.format
                outcome, _, reading = assess_by_pixels(*given)
                page = merged(result.page, [Trial(trial.step, Attempt("", 0, outcome, 0), reading)])
                planted[kind] += 1
                if has_reached(kind, wrong, before, unmarked(page)):
                    reached[kind] += 1
                    print(f"{path.stem}: {kind}: {match[0]!r} became {wrong!r}", flush=True)
    for kind, count in planted.items():
        print(f"{kind}: {reached[kind]} of {count}")
    print(f"in all: {reached.total()} of {planted.total()}, {reached.total() / planted.total():.2%}")


if __name__ == "__main__":
    main()
