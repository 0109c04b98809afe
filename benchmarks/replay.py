"""The product's readers, ladder and merge, with the model's raw answers kept on disk between runs."""

import argparse
import asyncio
import hashlib
import json
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path

import aiohttp

from scanward.daemon.inference.client import Answer, Client, Patience, Request, request_body
from scanward.daemon.inference.dialects import DEFAULT, DIALECTS
from scanward.daemon.inference.profiles import Profile, all_profiles
from scanward.daemon.reading import checks, quick, verdict
from scanward.daemon.reading.judge import assess_by_pixels
from scanward.daemon.reading.ladder import Ladder, first_temperature, next_step
from scanward.daemon.reading.picture import picture
from scanward.daemon.records import Attempt, Original, Page, Source, Step, Trial


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, required=True, help="folder for raw answers; one for each model")
    parser.add_argument("--url", help="a running llama-server, for answers that are not in the cache")
    parser.add_argument("--model", default="granite-docling", help="the profile")
    parser.add_argument("--keep-quick", action="store_true", help="cache the quick readings too")


@dataclass(frozen=True)
class Result:
    quick: Page
    both: Page
    trials: list[Trial]
    answers: list[Answer]


class Replay:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self.profile = Profile(**all_profiles({})[arguments.model])
        arguments.cache.mkdir(parents=True, exist_ok=True)

    def quick(self, path: Path, index: int = 0) -> Page:
        kept = self._arguments.cache / f"{path.stem}-{index}.pickle"
        if not (self._arguments.keep_quick and kept.exists()):
            kept.write_bytes(pickle.dumps(quick.read_page(Original(path), Page(1, Source("", index)), ())))
        return pickle.loads(kept.read_bytes())

    def read(self, path: Path, page: Page, *, doubtful_only: bool = False) -> Result:
        ladder = Ladder(first_temperature(0.2, self.profile.temperature), doubtful_only=doubtful_only)
        trials, answers = [], []
        while page.verdict == "quick" and (step := next_step(page, trials, ladder)):
            if (answer := self._answer(path, page, step)) is None:
                print(f"{path.stem}: an answer is not in the cache; give --url")
                break
            outcome, detail, reading = assess_by_pixels(
                Original(path), page, step, answer.text, answer.finish, self.profile.format
            )
            trials.append(
                Trial(step, Attempt(self.profile.name, step.temperature, outcome, answer.seconds, detail), reading)
            )
            answers.append(answer)
        return Result(page, verdict.conclude(page, trials) if trials else page, trials, answers)

    def _answer(self, path: Path, page: Page, step: Step) -> Answer | None:
        shown = sorted(page.lines[index].quad for index in step.lines)
        key = hashlib.sha256(repr((shown, step.view, step.temperature)).encode()).hexdigest()[:12]
        kept = self._arguments.cache / f"{path.stem}-{key}.json"
        if not kept.exists():
            if not self._arguments.url:
                return None
            kept.write_text(json.dumps(asdict(asyncio.run(self._ask(path, page, step)))))
        return Answer(**json.loads(kept.read_text()))

    async def _ask(self, path: Path, page: Page, step: Step) -> Answer:
        witness = checks.Witness.of(page, step.lines)
        tokens = checks.token_budget(witness, len(step.lines), self.profile.context)
        image = picture(Original(path), page, step, self.profile)
        request = Request(self.profile.prompt, step.temperature, step.seed, tokens, image)
        async with aiohttp.ClientSession() as session:
            client = Client(session, self._arguments.url, DIALECTS[DEFAULT])
            body = request_body(request, self.profile, client.dialect, self.profile.name)
            return await client.complete(body, Patience(1800, 300), checks.LoopWatch(witness))
