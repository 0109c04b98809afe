"""The functions that run in child processes. Naming one here does not import it, so the main process stays small."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any


@dataclass(frozen=True)
class _Elsewhere:
    module: str
    name: str

    def __call__(self, *arguments: Any) -> Any:
        return getattr(import_module(f"scanward.daemon.{self.module}"), self.name)(*arguments)


if TYPE_CHECKING:
    from scanward.daemon.filing.describe import describe_by_model as describe_by_model
    from scanward.daemon.filing.describe import describe_by_rules as describe_by_rules
    from scanward.daemon.filing.outputs import write_outputs as write_outputs
    from scanward.daemon.inference.gguf_facts import facts_of as facts_of
    from scanward.daemon.inference.hub import download as download
    from scanward.daemon.inference.hub import files_for as files_for
    from scanward.daemon.pages.preview import preview as preview
    from scanward.daemon.pages.source import extends as extends
    from scanward.daemon.pages.source import survey as survey
    from scanward.daemon.reading.judge import assess_by_pixels as assess_by_pixels
    from scanward.daemon.reading.picture import picture as picture
    from scanward.daemon.reading.quick import read_page as read_page
    from scanward.daemon.reading.verdict import conclude as conclude
    from scanward.daemon.upkeep.send import send as send
else:
    describe_by_model = _Elsewhere("filing.describe", "describe_by_model")
    describe_by_rules = _Elsewhere("filing.describe", "describe_by_rules")
    write_outputs = _Elsewhere("filing.outputs", "write_outputs")
    facts_of = _Elsewhere("inference.gguf_facts", "facts_of")
    download = _Elsewhere("inference.hub", "download")
    files_for = _Elsewhere("inference.hub", "files_for")
    preview = _Elsewhere("pages.preview", "preview")
    extends = _Elsewhere("pages.source", "extends")
    survey = _Elsewhere("pages.source", "survey")
    assess_by_pixels = _Elsewhere("reading.judge", "assess_by_pixels")
    picture = _Elsewhere("reading.picture", "picture")
    read_page = _Elsewhere("reading.quick", "read_page")
    conclude = _Elsewhere("reading.verdict", "conclude")
    send = _Elsewhere("upkeep.send", "send")
