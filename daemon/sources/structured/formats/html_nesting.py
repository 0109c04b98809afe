"""A guard against HTML that is nested absurdly deep. A parser's time grows with the square of the depth."""

import re
from collections import Counter

_TAG = re.compile(r"<(?P<ends>/?)(?P<name>[a-zA-Z][^\s/<>]*+)[^<>]*+>?")
_CODE = re.compile(r"<(script|style)\b.*?(?:</\1\s*>|\Z)", re.IGNORECASE | re.DOTALL)
# These have no end tag, or are ended by the next of their kind.
_NEVER_NESTED = {"br", "hr", "img", "meta", "link", "input", "col", "wbr", "p", "li", "dt", "dd", "tr", "td", "th"}
_NEVER_NESTED |= {"option", "area", "source"}
_MAX_NESTING = 1000


def without_deep_nesting(html: str) -> str:
    """Give some HTML as it is, or only its text if more elements are open at once than a parser can take."""
    open_elements: Counter[str] = Counter()
    depth = 0
    without_code = _CODE.sub("", html)
    for tag in _TAG.finditer(without_code):
        name = tag["name"].lower()
        if tag["ends"] and open_elements[name]:
            open_elements[name] -= 1
            depth -= 1
        elif not tag["ends"] and name not in _NEVER_NESTED and not (open_elements["svg"] and tag[0].endswith("/>")):
            open_elements[name] += 1
            depth += 1
        if depth > _MAX_NESTING:
            return _TAG.sub("\n", without_code)
    return html
