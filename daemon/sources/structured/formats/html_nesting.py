"""A guard against HTML that is nested absurdly deep. A parser's time grows with the square of the depth."""

import re
from collections import Counter

_TAG = re.compile(r"<(?P<ends>/?)(?P<name>[a-zA-Z][^\s/<>]*+)[^<>]*+>?")
# These have no end tag, or are ended by the next of their kind.
_NEVER_NESTED = {"br", "hr", "img", "meta", "link", "input", "col", "wbr", "p", "li", "dt", "dd", "tr", "td", "th"}
_MAX_NESTING = 1000


def without_deep_nesting(html: str) -> str:
    """Give some HTML as it is, or only its text if more elements are open at once than a parser can take."""
    open_elements: Counter[str] = Counter()
    depth = 0
    for tag in _TAG.finditer(html):
        name = tag["name"].lower()
        if tag["ends"] and open_elements[name]:
            open_elements[name] -= 1
            depth -= 1
        elif not tag["ends"] and name not in _NEVER_NESTED:
            open_elements[name] += 1
            depth += 1
        if depth > _MAX_NESTING:
            return _TAG.sub("\n", html)
    return html
