"""The docs and the example config keep in step with the code."""

import os
import re
import tomllib
from pathlib import Path

import pytest
import typer.main
from pydantic import BaseModel
from support.records import new_document

from scanward.daemon.config import loading
from scanward.daemon.config.dialects import DIALECTS
from scanward.daemon.config.profiles import Profile, built_in
from scanward.daemon.config.settings import Config
from scanward.daemon.export.public_json import document_data, page_data
from scanward.daemon.model.page import Source
from scanward.daemon.model.view import PageView
from scanward.dashboard.cli.main import app

ROOT = Path(__file__).parents[1]
EXAMPLE = (ROOT / "config.example.toml").read_text(encoding="utf-8")


def keys_of(value):
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each)}
    return {key for name, each in value for key in {name} | keys_of(each)} if isinstance(value, BaseModel) else set()


def test_the_example_config_gives_the_defaults():
    assert loading.parse(tomllib.loads(EXAMPLE), None) == loading.parse({}, None)


def test_the_example_config_shows_every_key_and_its_commented_keys_are_valid():
    uncommented = re.sub(r"(?m)^# (?=\w+ = |\[+[\w.-]+\]+$)", "", EXAMPLE)
    assert loading.parse(tomllib.loads(uncommented), None).ocr.fallback.quantization == "F16"
    assert [key for key in keys_of(Config()) if not re.search(rf"(?m)^{key} = |[\[.]{key}[\].]", uncommented)] == []


def sections(command, name):
    rows = [each.get_help_record(typer.Context(command)) for each in command.params if each.name != "config"]
    if name != "scanward":
        yield f"## {name}\n\n{command.help}\n"
        if rows:
            cells = [(usage.replace("|", "\\|"), " ".join(text.split())) for usage, text in rows]
            yield "| Argument | Meaning |\n|---|---|\n" + "".join(f"| `{usage}` | {text} |\n" for usage, text in cells)
    for child in command.list_commands(None) if hasattr(command, "commands") else ():
        yield from sections(command.get_command(None, child), f"{name} {child}")


def test_the_command_reference_is_current():
    path = ROOT / "docs/commands.md"
    written = path.read_text(encoding="utf-8")
    current = written.partition("## ")[0] + "\n".join(sections(typer.main.get_command(app), "scanward"))
    if os.environ.get("UPDATE_DOCS"):
        path.write_text(current, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == current


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("models.md", [*built_in(), *DIALECTS, *Profile.model_fields.keys() - {"name"}]),
        ("api.md", [*document_data(new_document()), *page_data(PageView(1, Source("", 0)))]),
    ],
)
def test_every_name_is_documented(page, names):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", *ROOT.glob("docs/*.md")):
        for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
