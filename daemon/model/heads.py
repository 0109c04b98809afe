"""Where the documents of a stack begin, by what each page says of itself."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Head:
    """A page's own `number` of a `total`, and its letterhead's source and date if it has one.

    A letterhead is a sender at the top, with a date or a heading. It `is_sure` if its sender, kind and date are.
    """

    page: int
    number: int | None = None
    total: int | None = None
    source_keys: tuple[str, ...] = ()
    date: str | None = None
    is_sure: bool = False
    has_letterhead: bool = False
    # Its sender and its number, and all its text, each without spaces and case.
    marks: tuple[str, ...] = ()
    letters: str = ""

    def goes_on_from(self, first: "Head") -> bool:
        """Whether it repeats the sender or the number of a document's first page."""
        return any(mark in self.letters for mark in first.marks)

    @property
    def may_begin(self) -> bool:
        """Whether it calls itself page 1, or has no number but a letterhead."""
        return self.number == 1 if self.number else self.has_letterhead
