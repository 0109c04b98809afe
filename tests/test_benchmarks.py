"""The benchmarks still fit the code that they measure. No figure of theirs is judged here."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

BENCHMARKS = Path(__file__).parents[1] / "benchmarks"


def output_of(script, *arguments):
    result = subprocess.run([sys.executable, BENCHMARKS / script, *arguments], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.parametrize("script", ["accuracy", "formats", "layout", "oddities", "peers", "planted", "scale", "search"])
def test_a_benchmark_starts(script):
    assert output_of(f"{script}.py", "--help").startswith("usage:")


@pytest.mark.parametrize(
    "job", ["merge", "table", "doubts", "imports", "edits", "same_words", "missing", "sheet", "text"]
)
def test_a_job_of_the_growth_benchmark_runs_at_a_small_size(job):
    assert re.match(rf"{job}, 16: [\d.]+ s, \d+ MB", output_of("growth.py", job, "--size", "16"))


def test_the_growth_benchmark_finds_each_learnt_sender():
    assert output_of("growth.py", "senders", "--size", "100").startswith("senders, 100:")
