"""A page's text and a search's snippets as HTML that can load and run nothing."""

import re

from markupsafe import Markup

from scanward.daemon.basics.markup import PARSER
from scanward.daemon.export.document_answers import Hit
from scanward.daemon.export.public_json import Json
from scanward.daemon.text.draft import Placed

# These are not characters, so no stored text holds them.
_OPEN, _CLOSE = "\ufffe", "\uffff"
_WORD = re.compile(f"{_OPEN}(\\d+){_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_ITEM_NUMBER = re.compile(r"^\d+[.)]$")
_TAGS = {"p", "br", "hr", "ul", "ol", "li", "blockquote", "em", "strong", "code", "pre", "mark", "span"}
_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def page_html(page: Json, placed: list[Placed], hits: set[int]) -> Markup:
    """A page's text with hits and doubts marked. Each word has its place in `placed`, so a click can correct it."""
    import nh3  # a daemon whose pages nobody opens need not hold it

    doubts = page["disputes"] + page["unverified"]
    doubted = {offset for doubt in doubts for offset in range(doubt["start"], doubt["end"])}

    def tagged(match: re.Match[str]) -> str:
        at = int(match[1])
        kind = "mark" if at in hits or placed[at].start in doubted else "span"
        return f'<{kind} data-word="{at}">{match[2]}</{kind}>'

    html = _WORD.sub(tagged, PARSER.render(_with_numbered_words(page["text"], placed)))
    attributes = {"ol": {"start"}, "span": {"data-word"}, "mark": {"data-word"}, "*": set()}
    return Markup(nh3.clean(re.sub(f"[{_OPEN}{_CLOSE}]", "", html), tags=_TAGS, attributes=attributes))


def _with_numbered_words(text: str, placed: list[Placed]) -> str:
    """The Markdown with each word in the form of `_WORD`, except where that would break its markup."""
    pieces, position = [], 0
    for at, each in enumerate(placed):
        word = text[each.start : each.end]
        starts_a_line = text[each.start - 1 : each.start] in ("", "\n")
        is_markup = "*" in word or (starts_a_line and _ITEM_NUMBER.search(word))
        if not is_markup:
            pieces += [text[position : each.start], f"{_OPEN}{at}{_OPEN}{word}{_CLOSE}"]
            position = each.end
    return "".join(pieces) + text[position:]


def snippet_html(hit: Hit) -> Markup:
    """A snippet with its hits marked."""
    html, position = Markup(), 0
    for start, end in hit["marks"]:
        html += Markup("{}<mark>{}</mark>").format(hit["snippet"][position:start], hit["snippet"][start:end])
        position = end
    return html + Markup.escape(hit["snippet"][position:])
