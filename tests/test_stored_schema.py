"""What is stored keeps its names and its meaning, whatever happens to the classes."""

import json
import os
from pathlib import Path

import pytest
from pydantic import TypeAdapter, ValidationError
from support.records import page_with

from scanward.daemon.db.actions import Action
from scanward.daemon.db.debts import Standing
from scanward.daemon.db.settings import STORED_NAMES
from scanward.daemon.db.store import Store
from scanward.daemon.export.records import page_record, parse_page
from scanward.daemon.model.document import Document
from scanward.daemon.model.page import Page
from scanward.daemon.ocr.model.trials import Trial
from scanward.daemon.sources.structured.page_structure import PageStructure

SNAPSHOT = Path(__file__).with_name("stored_schema.json")
RECORDS = {"document": Document, "page": Page, "trial": Trial, "action": Action, "standing": Standing}
RECORDS["structure"] = PageStructure


def keys_in(schema, definitions, path, within=()):
    """Yield each stored key's path with its type and its default. No name of a class is part of that."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name not in within:
            yield from keys_in(definitions[name], definitions, path, (*within, name))
        return
    parts = [(f"{path}.{key}", each) for key, each in schema.get("properties", {}).items()]
    parts += [(path, each) for each in schema.get("anyOf", [])]
    parts += [(f"{path}[{index}]", each) for index, each in enumerate(schema.get("prefixItems", []))]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            parts.append((f"{path}[]", schema[key]))
    facts = {key: schema[key] for key in ("type", "enum", "const", "default") if key in schema}
    if facts and not ("properties" in schema or schema.get("type") == "null"):
        yield f"{path} {json.dumps(facts)}"
    for inner, each in parts:
        yield from keys_in(each, definitions, inner, within)


def test_the_stored_schema_is_that_of_the_snapshot(tmp_path):
    """If this fails, write a migration first. `UPDATE_DOCS=1` then renews the snapshot."""
    current = {}
    for name, kind in (RECORDS | {name: kind for kind, name in STORED_NAMES.items()}).items():
        schema = TypeAdapter(kind).json_schema()
        current[name] = sorted(set(keys_in(schema, schema.get("$defs", {}), "")))
    with Store(tmp_path / "scanward.db", write=True) as store:
        current["tables"] = [
            f"{table.name}: {', '.join(table.columns_dict)}" for table in store.connection.tables.tables
        ]
    if os.environ.get("UPDATE_DOCS"):
        SNAPSHOT.write_text(json.dumps(current, indent=0).replace('\\"', "'") + "\n")
    assert json.loads(SNAPSHOT.read_text()) == json.loads(json.dumps(current).replace('\\"', "'"))


def test_a_value_is_stored_even_if_it_is_the_default():
    record = json.loads(page_record(page_with("Total 12.00")))
    assert record["wanted"] is None
    assert record["evidence"]["lines"][0]["digital"] is False


def test_a_key_that_is_not_known_is_refused_and_not_dropped():
    record = json.loads(page_record(page_with("Total 12.00")))
    record["evidence"]["lines"][0]["words"][0]["is_bold"] = True
    with pytest.raises(ValidationError, match="is_bold"):
        parse_page(json.dumps(record))
