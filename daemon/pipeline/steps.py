"""The steps that need no model, from a stored original to a filed and delivered document."""

import time

from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.catching_up import update_fields
from scanward.daemon.pipeline.comparing import compare_again
from scanward.daemon.pipeline.copying import copy_pdf
from scanward.daemon.pipeline.delivery import run_command
from scanward.daemon.pipeline.filing import write_files
from scanward.daemon.pipeline.finding_fields import find_fields
from scanward.daemon.pipeline.gathering import gather
from scanward.daemon.pipeline.judging import judge_scan
from scanward.daemon.pipeline.lane import Step
from scanward.daemon.pipeline.opening import open_file
from scanward.daemon.pipeline.quick_reading import lay_out, read_quickly
from scanward.daemon.pipeline.splitting import split
from scanward.daemon.pipeline.tools import Tools

# A daemon that has just started has yet to look into its inboxes, so it cannot know whether it is idle.
SECONDS_AFTER_START = 3
# So many files are opened in about the time that one page takes.
_FILES_SOON_OPENED = 100


def steps_for(tools: Tools) -> list[Step]:
    """List the steps in the order in which a document meets them."""
    readers = tools.reader_pool.size
    steps = [
        Step("open", "opening", open_file, stops_when_paused=True),
        Step("gather", "gathering", gather, may_start=_is_all_opened, stops_when_paused=True),
        Step("quick", "quick reading", read_quickly, readers, may_start=_is_first_in_line, stops_when_paused=True),
        Step("layout", "layout", lay_out, at_once=readers, stops_when_paused=True),
        Step("split", "splitting", split),
        # These two go on while reading is paused, so that a correction reaches the files.
        Step("fields", "finding fields", find_fields),
        Step("file", "filing", write_files),
        Step("compare", "comparing documents", compare_again, may_start=_are_earlier_ones_finished),
        Step("judge", "judging earlier scans", judge_scan, may_start=_is_idle, stops_when_paused=True),
        Step("update", "updating earlier documents", update_fields, may_start=_has_settled, stops_when_paused=True),
    ]
    filing = tools.service.config.filing
    if filing.copy_to:
        steps.append(Step("copy", "the copy after filing", copy_pdf))
    if filing.command:
        steps.append(Step("command", "the command after filing", run_command))
    return steps


def _is_all_opened(tools: Tools, _: Work) -> bool:
    """Whether every file has been opened that may belong to a group. One of an import does not."""
    unopened = tools.store.queue.next("open")
    return unopened is None or tools.store.documents.get(unopened.document).arrival.is_backlog


def _is_first_in_line(tools: Tools, work: Work) -> bool:
    """Whether no unopened file stands before a page in the queue. Opening is quick, so that is worth waiting for."""
    return not tools.store.queue.is_behind_an_unopened_file(work, _FILES_SOON_OPENED)


def _are_earlier_ones_finished(tools: Tools, work: Work) -> bool:
    return not tools.store.queue.has_overtaken(work.document)


def _is_idle(tools: Tools, _: Work) -> bool:
    return not (tools.store.queue.next("quick") or tools.store.queue.next("layout"))


def _has_settled(tools: Tools, work: Work) -> bool:
    return time.time() >= tools.started + SECONDS_AFTER_START and _is_idle(tools, work)
