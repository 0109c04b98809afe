"""The product's own readers, ladder and merge, with the model's raw answers kept on disk between runs."""

import argparse
import asyncio
import hashlib
import json
import pickle
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from scanward.daemon.config.profiles import Profile, all_profiles
from scanward.daemon.config.settings import Ocr
from scanward.daemon.inference.client import Answer, Request
from scanward.daemon.inference.server import ModelServer
from scanward.daemon.model.errors import RequestRefused
from scanward.daemon.model.page import Original, Page, Source
from scanward.daemon.model.view import PageView
from scanward.daemon.ocr.model import checks
from scanward.daemon.ocr.model.ladder import Ladder
from scanward.daemon.ocr.model.trials import Step, Trial
from scanward.daemon.ocr.model.verdict import conclude
from scanward.daemon.ocr.steps import read_page
from scanward.daemon.pipeline.asking import Model, new_trials
from scanward.daemon.text.view import view_of
from scanward.daemon.workers.pool import Pool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=Path, required=True, help="folder for raw answers; one for each model")
    parser.add_argument("--url", help="a running llama-server, for answers that are not in the cache")
    parser.add_argument("--model", default="granite-docling", help="the profile")
    parser.add_argument("--regions", action="store_true", help="show the model regions, whatever its profile says")
    parser.add_argument("--keep-quick", action="store_true", help="cache the quick readings too")


def merged(page: Page, trials: list[Trial]) -> PageView:
    """A page as it is seen once these answers are merged into it."""
    if not trials:
        return view_of(page)
    reading, reason = conclude(page, trials)
    return view_of(replace(page, reading=reading, reason=reason))


@dataclass(frozen=True)
class Result:
    page: Page
    quick: PageView
    both: PageView
    trials: list[Trial]
    answers: list[Answer]


class _ThisProcess(Pool):
    async def run(self, job: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Any:
        return job(*arguments)


class Replay:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        changes = {arguments.model: {"reads": "regions"}} if arguments.regions else {}
        self.profile = Profile(**all_profiles(changes)[arguments.model])
        arguments.cache.mkdir(parents=True, exist_ok=True)

    def quick(self, path: Path, index: int = 0) -> Page:
        kept = self._arguments.cache / f"{path.stem}-{index}.page"
        if not (self._arguments.keep_quick and kept.exists()):
            kept.write_bytes(pickle.dumps(read_page(Original(path), Source("", index), with_layout=True)))
        return pickle.loads(kept.read_bytes())

    def read(self, path: Path, page: Page, *, doubtful_only: bool = False) -> Result:
        answers: list[Answer] = []
        ladder = Ladder.of(Ocr(when="doubtful" if doubtful_only else "always"), self.profile)
        model = Model(self.profile.name, self.profile, self.profile.context, partial(self._answer, path, page, answers))

        async def every_trial() -> list[Trial]:
            return [trial async for trial in new_trials(page, Original(path), [], ladder, model, _ThisProcess(1, 0))]

        trials = asyncio.run(every_trial()) if page.evidence.kind == "scan" else []
        return Result(page, view_of(page), merged(page, trials), trials, answers)

    async def _answer(
        self, path: Path, page: Page, answers: list[Answer], step: Step, request: Request, expected: checks.Expected
    ) -> Answer:
        shown = [] if step.view == "page" else sorted(page.evidence.lines[index].quad for index in step.lines)
        key = hashlib.sha256(repr((shown, step.view, step.temperature)).encode()).hexdigest()[:12]
        kept = self._arguments.cache / f"{path.stem}-{key}.json"
        if not kept.exists():
            if not self._arguments.url:
                print(f"{path.stem}: an answer is not in the cache; give --url")
                raise RequestRefused("not in the cache")
            async with aiohttp.ClientSession() as session:
                server = ModelServer(Ocr(url=self._arguments.url), self.profile, session, lambda: None)
                kept.write_text(json.dumps(asdict(await server.ask(request, checks.LoopWatch(expected)))))
        answers.append(Answer(**json.loads(kept.read_text())))
        return answers[-1]
