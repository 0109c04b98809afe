"""Asking a model about one page, up the ladder until an answer passes. The benchmarks run this too."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass

from scanward.daemon.config.profiles import Profile
from scanward.daemon.inference.client import Answer, Request
from scanward.daemon.model.errors import BadFile, RequestRefused
from scanward.daemon.model.geometry import bounds, rounded
from scanward.daemon.model.page import Attempt, Original, Page
from scanward.daemon.ocr.model import checks
from scanward.daemon.ocr.model.ladder import Ladder, next_step
from scanward.daemon.ocr.model.trials import Step, Supported, Trial
from scanward.daemon.pipeline import jobs
from scanward.daemon.workers.pool import Pool


@dataclass(frozen=True)
class Model:
    """A model as the ladder sees it. `ask` sends a step's request, and watches the answer against the expected text."""

    name: str
    profile: Profile
    context: int
    ask: Callable[[Step, Request, checks.Expected], Awaitable[Answer]]


async def new_trials(
    page: Page, original: Original, earlier: list[Trial], ladder: Ladder, model: Model, pool: Pool
) -> AsyncIterator[Trial]:
    """Each further trial that the ladder calls for, as it ends."""
    trials = list(earlier)
    while step := next_step(page, trials, ladder):
        attempt = Attempt(model.name, step.temperature, "error", 0.0)
        if step.view != "page":
            lines = page.evidence.lines
            attempt.region = rounded(bounds(corner for index in step.lines for corner in lines[index].quad))
        try:
            supported = await _try(page, original, step, model, pool, attempt)
        except (RequestRefused, BadFile) as error:
            attempt.detail, supported = str(error), Supported()
        trials.append(Trial(step, attempt, supported))
        yield trials[-1]


async def _try(page: Page, original: Original, step: Step, model: Model, pool: Pool, attempt: Attempt) -> Supported:
    """Fills in the attempt."""
    expected = checks.Expected.of(page.evidence, step.lines)
    image, image_tokens = await pool.run(jobs.picture, original, page, step, model.profile, model.context)
    tokens = checks.token_budget(expected, len(step.lines), model.context - image_tokens)
    prompt = model.profile.prompts.get(step.kind, model.profile.prompt)
    answer = await model.ask(step, Request(prompt, step.temperature, step.seed, tokens, image), expected)
    attempt.outcome, attempt.detail, supported = await pool.run(
        jobs.assess_by_pixels, original, page, step, answer.text, answer.finish, model.profile.format
    )
    attempt.seconds = round(answer.seconds, 1)
    attempt.agreement = checks.agreement(answer.text, expected)
    return supported
