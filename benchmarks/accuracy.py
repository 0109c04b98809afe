"""Word F1 of the quick reader alone and of both readers, with each page's attempts and verdict."""

import argparse
from collections import Counter
from pathlib import Path

from corpus import f1, number_f1, pages_in, truth_of, word_f1, words
from replay import Replay, add_arguments

CLEAN_PRINT = ("book", "letter", "multicolumn")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    parser.add_argument("--doubtful", action="store_true", help='as with when = "doubtful"')
    parser.add_argument("--texts", type=Path, help="folder to write the merged texts to")
    add_arguments(parser)
    arguments = parser.parse_args()
    replay, results, worse = Replay(arguments), {}, 0
    for path in pages_in(arguments.pages)[:: arguments.every]:
        result = results[path] = replay.read(path, replay.quick(path), doubtful_only=arguments.doubtful)
        before, after = (f1(words(truth_of(path)), words(page.text)) for page in (result.quick, result.both))
        worse += after < before - 1
        steps = " ".join(
            f"{each.step.view}@{each.step.temperature}:{each.attempt.outcome}:{each.attempt.seconds:.0f}s"
            for each in result.trials
        )
        print(f"{path.stem:26} {before:5.1f} {after:5.1f} {result.both.verdict:10} {steps}", flush=True)
        if arguments.texts:
            arguments.texts.mkdir(parents=True, exist_ok=True)
            (arguments.texts / f"{path.stem}.txt").write_text(result.both.text, encoding="utf-8")
    for reader in ("quick", "both"):
        texts = {path: getattr(result, reader).text for path, result in results.items()}
        print(f"{reader}: word F1 {word_f1(texts):.2f}, numbers F1 {number_f1(texts):.2f}")
    clean = [result.both.verdict for path, result in results.items() if path.parent.name in CLEAN_PRINT]
    attempts = [trial.attempt for result in results.values() for trial in result.trials]
    print(f"pages more than 1 point worse than the quick reader alone: {worse}")
    print(f"clean printed pages that end checked: {clean.count('checked')} of {len(clean)}")
    print(f"verdicts: {dict(Counter(result.both.verdict for result in results.values()))}")
    print(f"outcomes: {dict(Counter(attempt.outcome for attempt in attempts))}")
    print(f"model seconds a page: {sum(attempt.seconds for attempt in attempts) / len(results):.1f}")


if __name__ == "__main__":
    main()
