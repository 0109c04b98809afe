"""A document's JSON of format 1 or 2, as its record of format 3. It uses none of the daemon's code."""

from datetime import UTC, datetime
from typing import Any

Json = dict[str, Any]

_GROUPS = {
    "arrival": "name sha256 received other_names may_extend imported imported_text is_imported is_backlog",
    "filed": "files format revision checksums naming",
    "found": "title date sender kind total currency summary tags evidence reference due_date iban source_keys learnt "
    "automatic_labels",
    "owner": "labels keep_blanks deleted absorbed_by edited",
    "progress": "opening opening_error page_count gather stack separators described_by claims fault",
    "status": "state error shred_blockers omitted_pages ink_checked",
}


def document_record(data: Json, sources: list[Json]) -> Json:
    """`sources` are those of the document's pages."""
    if "opening" not in data:
        data = _from_format_1(data)
    record = {group: _picked(data, group) for group in _GROUPS}
    found, owner = record["found"], record["owner"]
    record["status"]["paper"] = "rescan" if data["state"] == "failed" else "wait" if data["shred_blockers"] else "shred"
    owner["has_set_labels"] = "labels" in data["owner_set"]
    owner["details"] = {key: found.pop(key, None) for key in data["owner_set"] if key != "labels"}
    owner["history"] = [_change(step, sources) for step in data["history"]]
    for step in data["history"]:
        # The value that was found is the one that the owner's first change replaced.
        unset = [key for key in step["fields"] if key not in step["owner_set"] and key in owner["details"]]
        found |= {key: step["fields"][key] for key in unset}
    if "labels" in found.get("learnt", {}):
        found["automatic_labels"] = []  # labels are no longer learnt, and must not go when fields are found again
    for name, text in data.get("imported", {}).items():
        if name == "Notes":
            owner["comments"] = [{"id": 1, "text": text, "author": None, "created": data["received"]}]
        else:
            owner["details"][f"custom:{name}"] = text
    if claims := data["claims"]:
        record["progress"]["claims"] = _picked(claims, "found")
    return record | {"id": data["id"], "findings": _findings(data)}


def _picked(data: Json, group: str) -> Json:
    return {key: data[key] for key in _GROUPS[group].split() if key in data}


def _change(step: Json, sources: list[Json]) -> Json:
    change = {key: value for key, value in step.items() if key not in ("fields", "owner_set")}
    if step["page"] and not step.get("page_key") and step["page"] <= len(sources):
        source = sources[step["page"] - 1]
        change["page_key"] = source["sha256"], source["index"]
    details = {key: value for key, value in step["fields"].items() if key in step["owner_set"]}
    return change | {"keys": list(step["fields"]), "details": details, "had_set_labels": "labels" in step["owner_set"]}


def _findings(data: Json) -> list[Json]:
    def code_of(text: str) -> str:
        if text == data["pdf_problem"]:
            return "pdf_problem"
        if text in data.get("notes", []):
            return "not_archival" if text.startswith("Its PDF is not PDF/A") else "copy_kept"
        if text in data.get("disagreements", []):
            return "disagreement"
        if text in data.get("cautions", []):
            return "missing_page"
        return "not_collated" if text.startswith("Not collated") else "damaged_file"

    accepted = data["accepted_warnings"]
    return [{"code": code_of(text), "text": text, "is_accepted": text in accepted} for text in data["warnings"]]


def _from_format_1(data: Json) -> Json:
    """With the keys that format 2 added."""
    is_waiting = data["state"] == "queued" and not data["error"]
    is_past_splitting = data["name_is_final"] or data["separators"]
    return data | {
        "history": [_step_from_format_1(step, at) for at, step in enumerate(data["history"])],
        "accepted_warnings": data["warnings"],
        "pdf_problem": next((each for each in data["warnings"] if each.startswith(("Its PDF ", "No PDF "))), None),
        "opening": "done" if data["page_count"] else "due" if is_waiting else "given_up",
        "opening_error": None if data["page_count"] else data["error"],
        "stack": "joined" if data["keep_whole"] else "checked" if is_past_splitting else "unchecked",
        "claims": None if data["described_by"] in (None, "rules") else data,
        "naming": "settled" if data["name_is_final"] else "follows_fields",
    }


def _step_from_format_1(step: Json, position: int) -> Json:
    """Histories are merged by time, which format 1 did not note. Its steps get the earliest, in their order."""
    kind = "details" if step["page"] is None else "turn" if step["turn"] else "edit"
    return step | {"kind": kind, "time": datetime.fromtimestamp(position, UTC).isoformat(timespec="milliseconds")}
