"""Who a document is from, and who it is to, by where each name stands."""

from dataclasses import dataclass

from scanward.daemon.basics.names import sender_key
from scanward.daemon.basics.text import has_digit, letters_only
from scanward.daemon.fields import vocabulary
from scanward.daemon.fields.rows import Row, top_of, words_of
from scanward.daemon.fields.sheet import Sheet, has_legal_form, is_return_line
from scanward.daemon.fields.source import domains_in
from scanward.daemon.model.document import Citation
from scanward.daemon.model.geometry import height_of

# In line heights: a letterhead is this deep, and large type this high.
_LETTERHEAD, _LARGE = 7, 1.25
# A word or a domain of no more letters than this matches by chance.
_SHORT = 3
# An envelope's window shows nothing from lower on the page.
_UPPER_HALF = 0.5

# What speaks for a name's being the sender's, and against it.
_LABELLED = 5.0
_RETURN_LINE = 3.0
_OWN_DOMAIN = 2.5
_LEGAL_FORM = 2.0
_UNDER_A_CLOSING = 2.0
_IN_LETTERHEAD = 1.0
_FIRST = 1.0
_IN_LARGE_TYPE = 1.0
_OVER_AN_ADDRESS = 1.0
_REPEATED = 1.0
_IN_THE_WINDOW = -3.0
# The score that a sender needs. A lower one finds more senders, and more wrong ones.
_ENOUGH = 2.5


@dataclass(frozen=True)
class Parties:
    """`letterhead` is the first name on the page, whoever's it is."""

    sender: Citation | None
    addressee: str | None
    letterhead: str | None


@dataclass(frozen=True)
class _Candidate:
    score: float
    name: Citation


def parties_of(rows: list[Row], owner: list[str], *, is_known_kind: bool) -> Parties:
    """The sender and the addressee on the first page. `owner` are names and addresses that are never the sender's."""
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
    candidates = _candidates(sheet, addressees, text)
    if not candidates:
        return 0, None
    best = max(candidates, key=lambda each: each.score)
    if " " not in best.name.text:  # a logo, of which the page may have the whole name
        start = f"{words_of(best.name.text)} "
        for each in candidates:
            if words_of(each.name.text).startswith(start):
                return best.score, each.name
    return best.score, best.name


def _candidates(sheet: Sheet, addressees: list[str], text: str) -> list[_Candidate]:
    """Each name that is no addressee's, at the place where it scores best."""
    letters = letters_only(text)
    taken = set(map(sender_key, addressees))
    domains = [letters_only(domain.rpartition(".")[0]) for domain in domains_in(text)]
    best: dict[str, _Candidate] = {}
    for piece, name in sheet.names.items():
        key = sender_key(name)
        score = _place_score(sheet, piece) + _name_score(name, letters, domains)
        if not addressees and _is_in_window(sheet, piece):
            score += _IN_THE_WINDOW
        if key not in taken and (key not in best or score > best[key].score):
            best[key] = _Candidate(score, Citation(piece.page, piece.box, name))
    return list(best.values())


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
    depth = top_of(piece.box) - top_of(sheet.pieces[0].box)
    return depth < _LETTERHEAD * sheet.line_height or piece is _first(sheet)


def _heads_a_lower_address(sheet: Sheet, piece: Citation) -> bool:
    return sheet.heads_an_address(piece) and not _is_in_letterhead(sheet, piece)


def _is_in_window(sheet: Sheet, piece: Citation) -> bool:
    """An address below the letterhead and in the page's upper half is the addressee's, unless it says otherwise."""
    is_named_above = sender_key(sheet.names[_first(sheet)]) in sender_key(sheet.names[piece])
    is_in_place = top_of(piece.box) < _UPPER_HALF and _heads_a_lower_address(sheet, piece)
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
        (_IN_LARGE_TYPE, is_in_letterhead and height_of(piece.box) > _LARGE * sheet.line_height),
        (_OVER_AN_ADDRESS, sheet.heads_an_address(piece)),
        (_UNDER_A_CLOSING, any(vocabulary.CLOSING.match(words_of(each.text)) for each in above)),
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
