"""Whether the model is fast enough to read every page, or is kept for what is unsure."""

import hashlib
import json
import time
from contextlib import suppress

from scanward.daemon.basics.files import replace_text
from scanward.daemon.config.settings import Config
from scanward.daemon.model.page import Page
from scanward.daemon.ocr.model.trials import Trial

# In seconds. One page that takes thrice as long settles it; a first that is a little slow may only be cold.
_CHEAP_PAGE, _HOPELESS_PAGE = 10, 30
_PAGES_REMEMBERED = 3
_WHOLE_SHARE = 0.7
# The machine may have gained a GPU.
_SECONDS_REMEMBERED = 7 * 86_400


class Pace:
    """The model's seconds for the latest pages that it read whole. They are kept beside the models."""

    def __init__(self, config: Config) -> None:
        ocr, self._when = config.ocr, config.ocr.when
        server = (
            ocr.server,
            ocr.model,
            ocr.quantization,
            ocr.url,
            ocr.program,
            ocr.weights,
            ocr.args,
            config.llama_cpp,
        )
        self._file = config.models / f"pace-{hashlib.sha256(repr(server).encode()).hexdigest()[:12]}.json"
        self._seconds: list[float] = []
        self._measured = 0.0
        with suppress(OSError, ValueError, TypeError):
            self._seconds, self._measured = (
                list(map(float, json.loads(self._file.read_bytes()))),
                self._file.stat().st_mtime,
            )

    @property
    def is_sparing(self) -> bool:
        """Whether the model gets only what is unsure."""
        if self._when != "auto":
            return self._when == "doubtful"
        limit = _CHEAP_PAGE if len(self._seconds) > 1 else _HOPELESS_PAGE
        return min(self._current(), default=0) > limit

    @property
    def notes(self) -> list[str]:
        """What the owner should know of a choice that they did not make."""
        if self._when != "auto" or not self.is_sparing:
            return []
        advice = 'Set `when = "always"` under [ocr] to have it read every page.'
        return [f"The model takes {min(self._seconds):.0f} s a page here, so it reads only what is unsure. {advice}"]

    def count(self, page: Page, trials: list[Trial], slots: int) -> None:
        """Take note of a page. A retry is left out, since it tells of the page and not of the machine."""
        first = list({tuple(each.step.lines): each for each in reversed(trials)}.values())
        read = {line for each in first for line in each.step.lines}
        is_answered = all(each.attempt.outcome != "error" for each in first)
        if self._when == "auto" and is_answered and len(read) > _WHOLE_SHARE * len(page.evidence.lines):
            seconds = sum(each.attempt.seconds for each in first) / slots
            self._seconds, self._measured = [*self._current(), seconds][-_PAGES_REMEMBERED:], time.time()
            if seconds > _CHEAP_PAGE or self._file.exists():
                with suppress(OSError):
                    self._file.parent.mkdir(parents=True, exist_ok=True)
                    replace_text(self._file, [json.dumps(self._seconds)], self._file.parent)

    def _current(self) -> list[float]:
        return self._seconds if time.time() - self._measured < _SECONDS_REMEMBERED else []
