"""A page's text and a search's snippets as HTML that can load and run nothing."""

import re

import nh3
from markupsafe import Markup

from scanward.daemon.basics.markup import PARSER
from scanward.daemon.derive.draft import Placed
from scanward.dashboard.reports import Json

# These are not characters, so no stored text holds them.
_OPEN, _CLOSE = "\ufffe", "\uffff"
_WORD = re.compile(f"{_OPEN}(\\d+){_OPEN}([^{_OPEN}{_CLOSE}]*){_CLOSE}")
_IS_MARKUP = re.compile(r"^\d+[.)]$")
_TAGS = {"p", "br", "hr", "ul", "ol", "li", "blockquote", "em", "strong", "code", "pre", "mark", "span"}
_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def page_html(page: Json, placed: list[Placed], hits: set[int]) -> Markup:
    """Each word knows its place among `placed`, so that a click can correct it. Hits and doubts are marked."""
    text, doubts = page["text"], page["disputes"] + page["unverified"]
    doubted = {offset for doubt in doubts for offset in range(doubt["start"], doubt["end"])}
    pieces, position = [], 0
    for at, each in enumerate(placed):
        word = text[each.start : each.end]
        if not (_IS_MARKUP.search(word) and text[each.start - 1 : each.start] in ("", "\n")) and "*" not in word:
            pieces += [text[position : each.start], f"{_OPEN}{at}{_OPEN}{word}{_CLOSE}"]
            position = each.end

    def tagged(match: re.Match[str]) -> str:
        at = int(match[1])
        kind = "mark" if at in hits or placed[at].start in doubted else "span"
        return f'<{kind} data-word="{at}">{match[2]}</{kind}>'

    html = _WORD.sub(tagged, PARSER.render("".join(pieces) + text[position:]))
    attributes = {"ol": {"start"}, "span": {"data-word"}, "mark": {"data-word"}, "*": set()}
    return Markup(nh3.clean(re.sub(f"[{_OPEN}{_CLOSE}]", "", html), tags=_TAGS, attributes=attributes))


def snippet_html(hit: Json) -> Markup:
    """A snippet with its hits marked."""
    html, position = Markup(), 0
    for start, end in hit["marks"]:
        html += Markup("{}<mark>{}</mark>").format(hit["snippet"][position:start], hit["snippet"][start:end])
        position = end
    return html + Markup.escape(hit["snippet"][position:])
