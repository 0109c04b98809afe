"""What every format of answer is parsed into."""

from dataclasses import dataclass

from scanward.daemon.model.page import BlockKind


@dataclass(slots=True)
class AnswerBlock:
    """A piece of a model's answer, as text. Only a table has more than one cell."""

    kind: BlockKind
    rows: list[list[str]]
    level: int = 0
