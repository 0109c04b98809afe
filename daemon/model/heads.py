"""Where the documents of a stack begin, by what each page says of itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Head:
    """A page's own `number` of a `total`, and its letterhead's source and date if it has one.

    A letterhead `is_sure` if its sender is.
    """

    page: int
    number: int | None = None
    total: int | None = None
    source_keys: tuple[str, ...] = ()
    date: str | None = None
    is_sure: bool = False

    @property
    def may_begin(self) -> bool:
        """Whether it calls itself page 1, or has no number but a letterhead and a date."""
        return self.number == 1 if self.number else bool(self.date)
