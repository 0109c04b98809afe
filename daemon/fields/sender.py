"""Who a document is from, and who it is to, by where each name stands."""

from dataclasses import dataclass

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import has_digit, letters_only
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, words_of
from scanward.daemon.fields.sheet import Sheet, has_legal_form, is_return_line
from scanward.daemon.fields.source import domains_in
from scanward.daemon.records.document import Citation
from scanward.daemon.records.geometry import height_of

# In line heights: a letterhead is this deep, and large type this high.
_LETTERHEAD, _LARGE = 7, 1.25
# A word or a domain of no more letters than this matches by chance.
_SHORT = 3

# What speaks for a name's being the sender's. It needs `_ENOUGH`.
_LABELLED, _RETURN_LINE, _OWN_DOMAIN, _LEGAL_FORM, _SIGNS = 5.0, 3.0, 2.5, 2.0, 2.0
_IN_LETTERHEAD, _FIRST, _IN_LARGE_TYPE, _OVER_AN_ADDRESS, _REPEATED = 1.0, 1.0, 1.0, 1.0, 1.0
_IN_THE_WINDOW, _ENOUGH = -3.0, 2.5


@dataclass(frozen=True)
class Parties:
    """`letterhead` is the first name on the page, whoever's it is."""

    sender: Citation | None
    addressee: str | None
    letterhead: str | None


def parties_of(rows: list[Row], owner: list[str], *, is_known_kind: bool) -> Parties:
    """`owner` are names and addresses that are never the sender's."""
    sheet = Sheet([row for row in rows if row.page == rows[0].page]) if rows else None
    if not sheet or not sheet.names:
        return Parties(None, None, None)
    addressees = [name for piece, name in sheet.names.items() if _is_addressee(sheet, piece, owner)]
    score, sender = _likeliest_sender(sheet, addressees, "\n".join(row.text for row in rows))
    for piece, name in sheet.names.items():
        if _heads_a_lower_address(sheet, piece) and not (sender and sender_key(name) == sender_key(sender.text)):
            addressees.append(name)
    is_enough = score >= _ENOUGH or (is_known_kind and score >= _IN_LETTERHEAD + _FIRST)
    return Parties(sender if is_enough else None, next(iter(addressees), None), sheet.names[_first(sheet)])


def _likeliest_sender(sheet: Sheet, addressees: list[str], text: str) -> tuple[float, Citation | None]:
    letters, taken = letters_only(text), set(map(sender_key, addressees))
    domains = [letters_only(domain.rpartition(".")[0]) for domain in domains_in(text)]
    best: dict[str, tuple[float, Citation]] = {}
    for piece, name in sheet.names.items():
        key, score = sender_key(name), _place_score(sheet, piece) + _name_score(name, letters, domains)
        if not addressees and _is_in_window(sheet, piece):
            score += _IN_THE_WINDOW
        if key not in taken and (key not in best or score > best[key][0]):
            best[key] = score, Citation(piece.page, piece.box, name)
    score, sender = max(best.values(), key=lambda each: each[0], default=(0, None))
    if sender and " " not in sender.text:  # a logo, of which the page may have the whole name
        start = f"{words_of(sender.text)} "
        sender = next((each for _, each in best.values() if words_of(each.text).startswith(start)), sender)
    return score, sender


def _first(sheet: Sheet) -> Citation:
    return next(iter(sheet.names))


def _is_addressee(sheet: Sheet, piece: Citation, owner: list[str]) -> bool:
    above = sheet.above(piece)[:2]
    has_title = any(vocabulary.TITLE.match(words_of(each.text)) for each in (piece, *above))
    is_under_return_line = any(is_return_line(each.text) for each in above) and sheet.heads_an_address(piece)
    return has_title or is_under_return_line or sheet.party(piece) == "to" or _is_the_owner(sheet, piece, owner)


def _is_the_owner(sheet: Sheet, piece: Citation, owner: list[str]) -> bool:
    """The owner's name must be in the piece itself. Their address may be in the lines below it."""
    own = letters_only(piece.text)
    below = [] if is_return_line(piece.text) else sheet.below(piece)[:2]
    block = own + "".join(letters_only(each.text) for each in below)
    return any(known in (block if has_digit(known) else own) for known in map(letters_only, owner) if known)


def _is_in_letterhead(sheet: Sheet, piece: Citation) -> bool:
    return piece.box[1] - sheet.pieces[0].box[1] < _LETTERHEAD * sheet.usual or piece is _first(sheet)


def _heads_a_lower_address(sheet: Sheet, piece: Citation) -> bool:
    return sheet.heads_an_address(piece) and not _is_in_letterhead(sheet, piece)


def _is_in_window(sheet: Sheet, piece: Citation) -> bool:
    """An address below the letterhead and in the page's upper half is the addressee's, unless it says otherwise."""
    is_named_above = sender_key(sheet.names[_first(sheet)]) in sender_key(sheet.names[piece])
    is_in_place = piece.box[1] < 1 / 2 and _heads_a_lower_address(sheet, piece)
    return is_in_place and not is_named_above and sheet.party(piece) != "from"


def _place_score(sheet: Sheet, piece: Citation) -> float:
    above = sheet.above(piece)
    is_first_of_block = not above or above[0] not in sheet.names
    has_own_label = is_first_of_block or ":" in piece.text + sheet.left_of(piece)
    is_in_letterhead = _is_in_letterhead(sheet, piece)
    signs = [
        (_LABELLED, has_own_label and sheet.party(piece) == "from"),
        (_RETURN_LINE, is_return_line(piece.text)),
        (_IN_LETTERHEAD, is_in_letterhead),
        (_FIRST, piece is _first(sheet)),
        (_IN_LARGE_TYPE, is_in_letterhead and height_of(piece.box) > _LARGE * sheet.usual),
        (_OVER_AN_ADDRESS, sheet.heads_an_address(piece)),
        (_SIGNS, any(vocabulary.CLOSING.match(words_of(each.text)) for each in above)),
    ]
    return sum(weight for weight, holds in signs if holds)


def _name_score(name: str, letters: str, domains: list[str]) -> float:
    key, first_word = sender_key(name), words_of(name).partition(" ")[0]
    has_domain = any(
        key in domain or domain in key or (len(first_word) > _SHORT and domain.startswith(first_word))
        for domain in domains
        if len(domain) > _SHORT
    )
    signs = [
        (_OWN_DOMAIN, has_domain),
        (_LEGAL_FORM, has_legal_form(name)),
        (_REPEATED, letters.count(letters_only(name)) > 1),
    ]
    return sum(weight for weight, holds in signs if holds)
