"""A profile is all that Scanward knows of a model."""

import math
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Format = Literal["markdown", "plain", "doctags", "grounding", "layout-json"]
RegionKind = Literal["text", "table", "formula"]


class Profile(BaseModel):
    """A row of models.toml. docs/models.md explains the fields."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    licence: str = "unknown"
    gigabytes: float | None = None
    sees: bool = True
    sources: dict[str, str] = {}
    quantization: str = "Q8_0"
    args: dict[str, list[str]] = {}
    request_fields: dict[str, dict[str, Any]] = {}
    needs_remote_code: bool = False
    context: int = Field(default=8192, ge=512)
    cache_kib: int = Field(default=64, ge=1)
    prompt: str = ""
    prompts: dict[RegionKind, str] = {}
    prompt_first: bool = False
    system: str | None = None
    format: Format = "markdown"
    special_tokens: bool = False
    thinks: bool = False
    temperature: float = Field(default=0.2, ge=0, le=2)
    sampling: dict[Literal["top_p", "min_p", "repetition_penalty", "presence_penalty"], float] = {}
    reads: Literal["pages", "regions"] = "pages"
    long_edge: int = Field(default=1600, ge=256, le=8192)
    line_height: int = Field(default=36, ge=8)
    tile: int | None = Field(default=None, ge=64)
    token_side: int = Field(default=28, ge=8)

    def image_tokens(self, width: int, height: int) -> int:
        """How much of the context an image takes."""
        return math.ceil(width / self.token_side) * math.ceil(height / self.token_side)

    def most_image_tokens(self, context: int) -> int:
        """An image gets half of the context at most, so that its answer has room."""
        return min(context // 2, self.image_tokens(self.long_edge, self.long_edge)) if self.sees else 0


@cache
def built_in() -> dict[str, dict[str, Any]]:
    """The rows of models.toml."""
    return tomllib.loads((files("scanward.daemon.config") / "models.toml").read_text(encoding="utf-8"))


def default_name(*, sees: bool) -> str:
    """The first row of each kind is its default."""
    return next(name for name, row in built_in().items() if row.get("sees", True) == sees)


def all_profiles(overrides: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """Every profile's fields, with the config's changes and additions."""
    profiles = {}
    for name in built_in() | overrides:
        row, own = built_in().get(name, {}), overrides.get(name, {})
        tables = {
            key: row[key] | own[key] for key in own if isinstance(own[key], dict) and isinstance(row.get(key), dict)
        }
        profiles[name] = row | own | tables | {"name": name}
    return profiles
