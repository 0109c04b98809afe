"""Which scanned sides are one sheet of paper."""

from collections.abc import Collection


def sheets_in(sides: int, blank: Collection[int]) -> list[range]:
    """Group a file's sides, by their indexes, into sheets.

    Nothing in a file says that both sides were scanned. Blank backs show it, and without them each side is a sheet.
    """
    has_blank_backs = any(index % 2 for index in blank)
    has_blank_fronts = any(index % 2 == 0 and index + 1 not in blank for index in blank)
    is_duplex = sides % 2 == 0 and has_blank_backs and not has_blank_fronts
    step = 2 if is_duplex else 1
    return [range(start, start + step) for start in range(0, sides, step)]
