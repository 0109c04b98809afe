"""Telling each address of what is due soon: once, and again and again until it has arrived."""

import hashlib
import json
from datetime import date
from pathlib import Path

from scanward.daemon.basics.files import replace_text
from scanward.daemon.db.visibility import HOUSEHOLD
from scanward.daemon.model.errors import ScanwardError
from scanward.daemon.model.work import Work
from scanward.daemon.pipeline.lane import Postponed
from scanward.daemon.pipeline.tools import Tools
from scanward.daemon.service import due
from scanward.daemon.system.notify import notice_of, send_notice


async def tell_what_is_due(tools: Tools, work: Work) -> None:
    """Tell every address. If one cannot be reached, the others still hear, and the row waits."""
    settings = tools.service.config.notify
    coming = due.coming(tools.service.asked_by(HOUSEHOLD, {}), date.today(), settings.due_days)
    by_key = {f"{each.document} {each.field} {each.day}": each for each in coming}
    problems = []
    for url in settings.urls:
        try:
            await _tell(tools, url, by_key)
        except (ScanwardError, OSError) as error:
            problems.append(str(error))
    if problems:
        raise Postponed(problems[0])
    tools.store.queue.finish(work)


async def _tell(tools: Tools, url: str, coming: dict[str, due.Entry]) -> None:
    """Tell one address what it has not heard yet. Only a hash of the address is noted, as it holds a secret."""
    state = tools.service.config.state
    address = hashlib.sha256(url.encode()).hexdigest()[:16]
    told = _told(state / "told-as-due")
    heard = set(told.get(address, told.get("", [])))
    lines = [f"{entry.day} {entry.summary}" for key, entry in coming.items() if key not in heard]
    if lines:
        await send_notice(tools.file_pool, [url], notice_of(f"{len(lines)} due soon", lines, len(lines)))
    replace_text(state / "told-as-due", [json.dumps(told | {address: list(coming)})], state)


def _told(file: Path) -> dict[str, list[str]]:
    """Read what each address has heard. Release 0.3 noted one list for all, which stands under ""."""
    text = file.read_text(encoding="utf-8") if file.exists() else ""
    told: dict[str, list[str]] = json.loads(text) if text.startswith("{") else {"": text.splitlines()}
    return told
