"""CPU-seconds a page for each step of reading without a model, on one core."""

import cProfile
import pstats
import time
from pathlib import Path

from scanward.daemon.fields.describe import describe
from scanward.daemon.model.page import Original, Source
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.text.view import view_of

# Each step's functions, and those of other steps that they call.
_STEPS = {
    "The small reader": (["small_reader.py:frames_of"], []),
    "PP-OCRv6 on unsure words and poor print": (["line_reader.py:_finished"], []),
    "Second looks at numbers": (["numbers.py:look_at_numbers"], []),
    "Finding lines": (["line_finder.py:find_lines"], []),
    "Layout": (["blocks.py:lay_out"], []),
    "Damage": (["damage.py:judge"], []),
    "Fields": (["describe.py:describe"], []),
}


def print_steps(pages: list[Path]) -> None:
    def read(path: Path) -> None:
        describe([view_of(read_page(Original(path), Source("", 0), with_layout=True))], None)

    read(pages[0])  # this loads the networks
    started = time.process_time()
    with cProfile.Profile() as profile:
        for path in pages:
            read(path)
    whole = time.process_time() - started
    spent = {f"{Path(file).name}:{name}": row[3] for (file, _, name), row in pstats.Stats(profile).stats.items()}
    steps = {
        step: sum(spent.get(each, 0) for each in own) - sum(spent.get(each, 0) for each in others)
        for step, (own, others) in _STEPS.items()
    }
    for step, seconds in (
        steps | {"Rendering, ink, tick boxes and the rest": whole - sum(steps.values()), "In all": whole}
    ).items():
        print(f"{step}: {seconds / len(pages):.2f} CPU-seconds a page", flush=True)
