"""A list of names in one box, with commas between them. A name that has a comma of its own stands in quotes.

The web view's script reads such a box in the same way.
"""

import csv
from collections.abc import Iterable


def quoted(name: str) -> str:
    """Write one name as it is typed in a list."""
    if "," in name or name.startswith('"'):
        return '"' + name.replace('"', '""') + '"'
    return name


def as_typed(names: Iterable[str]) -> str:
    """Write some names as they are typed in one box."""
    return ", ".join(map(quoted, names))


def names_in(typed: str) -> list[str]:
    """Read the names in a box."""
    one_line = " ".join(typed.split())
    cells = next(csv.reader([one_line], skipinitialspace=True))
    return [cell.strip() for cell in cells if cell.strip()]
