"""Telling from their keys whether two documents are from one sender."""

from rapidfuzz.distance import Levenshtein

_KINDS = ("number", "iban", "phone", "web", "head")
# Each of these belongs to one sender, mostly.
_TELLING = {"number", "iban", "phone"}
# A name or a number that is this alike was misread.
_ALIKE = 0.85


def is_same_source(ours: list[str], theirs: list[str]) -> bool:
    """Strangers print the same web address or account, such as an ombudsman's, so one key never outweighs a name."""
    shared, differing = set(), set()
    for kind in _KINDS:
        one, other = _of_kind(ours, kind), _of_kind(theirs, kind)
        if one & other or (kind == "head" and _are_alike(one, other)):
            shared.add(kind)
        elif one and other and kind != "phone" and not (kind == "number" and _are_alike(one, other)):
            differing.add(kind)
    if "number" in differing:
        return False
    if "head" in differing:
        return len(shared & _TELLING) > 1
    if "head" in shared:
        return len(shared) > 1 or not differing
    return bool(shared & _TELLING)


def shares_a_telling_key(ours: list[str], theirs: list[str]) -> bool:
    """Whether two documents have an account, a tax number or a phone number in common."""
    return any(_of_kind(ours, kind) & _of_kind(theirs, kind) for kind in _TELLING)


def _of_kind(keys: list[str], kind: str) -> set[str]:
    return {key.removeprefix(f"{kind}:") for key in keys if key.startswith(f"{kind}:")}


def _are_alike(ours: set[str], theirs: set[str]) -> bool:
    return any(Levenshtein.normalized_similarity(one, other) >= _ALIKE for one in ours for other in theirs)
