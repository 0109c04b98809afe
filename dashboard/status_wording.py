"""The words that every screen uses for the queue, the model and the server's health."""

from datetime import date, datetime

from scanward.daemon.basics.text import counted
from scanward.daemon.export.answers import AnswersToday, LastRun, PageInHand, Server, Status, WorkRow

# Each kind of work, as it is said of what is in hand.
_STEPS = {
    "open": "opening",
    "read": "reading",
    "gather": "gathering pages",
    "quick": "quick reading",
    "layout": "layout",
    "split": "splitting",
    "model": "model",
    "fallback": "fallback model",
    "later": "model",
    "describe": "describing",
    "fields": "finding fields",
    "file": "filing",
    "compare": "comparing",
    "judge": "judging the scan",
    "update": "updating",
    "copy": "copying",
    "command": "command",
    "notice": "notice",
    "due notice": "notice of what is due",
}
_PAGES_TO_READ = ("quick", "layout", "model", "fallback")
# For the headline: the kinds of work that are counted together, what one row is, and what is to be done with it.
_TO_DO = (
    (("later",), "earlier page", "for the model"),
    (("gather", "split", "describe"), "document", "to sort"),
    (("file",), "document", "to file"),
    (("compare", "update"), "document", "to look over"),
    (("judge",), "page", "to judge"),
    (("copy", "command"), "document", "to hand on"),
    (("notice", "due notice"), "notice", "to send"),
)
# Below these, a time is given in seconds and in minutes.
_MOST_SECONDS = 90
_MOST_MINUTES = 100
_MEGABYTE = 10**6
_GIGABYTE = 10**9


def headline(status: Status) -> str:
    """Put the whole queue on one line."""
    parts = ["Paused"] if status["paused"] else []
    if status["work_failed"]:
        parts.append(f"{status['work_failed']} failed")
    parts.append(", ".join(_to_do(status)) or ("nothing else to do" if status["work_failed"] else "Nothing to do"))
    if status["pages_a_minute"]:
        parts.append(f"{status['pages_a_minute']:g} pages a minute")
    if status["seconds_left"]:
        parts.append(f"about {duration(status['seconds_left'])} left")
    return " · ".join(parts)


def _to_do(status: Status) -> list[str]:
    work = status["work"]
    pages = sum(work.get(kind, 0) for kind in _PAGES_TO_READ)
    to_read = [counted(count, noun) for count, noun in ((status["files_to_open"], "file"), (pages, "page")) if count]
    parts = [f"{' and '.join(to_read)} to read"] if to_read else []
    for kinds, noun, what in _TO_DO:
        if count := sum(work.get(kind, 0) for kind in kinds):
            parts.append(f"{counted(count, noun)} {what}")
    return parts


def step_of(kind: str) -> str:
    """Name a kind of work."""
    return _STEPS[kind]


def work_line(work: WorkRow) -> str:
    """Say how a row of the queue stands, without its document's name."""
    step = step_of(work["kind"]) + (f" (page {work['page']})" if work["page"] else "")
    if work["state"] == "failed":
        return f"{step} failed: {work['reason']}"
    if work["state"] == "running":
        return step
    return f"{step} waits for {work['reason']}" if work["reason"] else f"next: {step}"


def attempt_of(page: PageInHand) -> str:
    """Say what is being done with a page in hand, and why it is tried again."""
    if page["attempt"] is None:
        return step_of(page["step"])
    line = f"{step_of(page['step'])}, attempt {page['attempt']}"
    temperature, retry = page["temperature"], page["retry"]
    if retry:
        cause = f"{_cause(retry['outcome'])} at {retry['temperature']:g}"
        if temperature is None:
            return f"{line}: {cause}"
        if temperature == retry["temperature"]:  # no image is tried twice at one temperature
            return f"{line}: {cause}, trying it in parts"
        return f"{line}: {cause}, trying {temperature:g}"
    return line if temperature is None else f"{line} at {temperature:g}"


def more_in_queue(status: Status, shown: int) -> str:
    """Say how many unfinished documents a list leaves out."""
    more = status["documents"]["queued"] + status["documents"]["reading"] - shown
    return f"and {more} more" if more > 0 else ""


def server_state(server: Server) -> str:
    """Say how a model server stands, with its device, memory and speed."""
    parts = [server["state"] if server["progress"] is None else f"downloading {server['progress']:.0%}"]
    if server["device"]:
        parts.append(server["device"])
    if server["memory"]:
        parts.append(size(server["memory"]))
    if server["tokens_a_second"] and server["state"] == "ready":
        parts.append(f"{server['tokens_a_second']:.0f} tokens/s")
    return " · ".join(parts)


def server_line(server: Server) -> str:
    """Put a model server on one line."""
    return f"{server['model']} on {server['server']}: {server_state(server)}"


def answers_line(answers: AnswersToday) -> str:
    """Count the model's answers of today, by how they ended."""
    parts = [f"{answers['accepted']} accepted"]
    for verb, by_cause in (("retried", answers["retried"]), ("rejected", answers["rejected"])):
        causes = ", ".join(f"{count} {_cause(cause)}" for cause, count in by_cause.items())
        parts.append(f"{sum(by_cause.values())} {verb}" + (f" ({causes})" if causes else ""))
    return ", ".join(parts)


def _cause(outcome: str) -> str:
    return outcome.replace("_", " ")


def last_run_line(run: LastRun | None) -> str:
    """Say when a backup or a verification last ran, and how it ended."""
    if run is None:
        return "none yet"
    moment = datetime.fromisoformat(run["at"]).astimezone()
    day = "today" if moment.date() == date.today() else moment.date().isoformat()
    return f"{day} {moment:%H:%M}, " + (f"failed: {run['problem']}" if run["problem"] else "ok")


def size(count: int) -> str:
    """Give a number of bytes in the unit that suits it."""
    return f"{count / _GIGABYTE:.1f} GB" if count >= _GIGABYTE else f"{count / _MEGABYTE:.0f} MB"


def duration(seconds: float) -> str:
    """Give a time in the unit that suits it."""
    if seconds < _MOST_SECONDS:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    if minutes < _MOST_MINUTES:
        return f"{minutes} min"
    return f"{minutes / 60:.1f} h"
