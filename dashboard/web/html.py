"""A page's text and a search's snippets as HTML that can load and run nothing."""

import nh3
from markupsafe import Markup

from scanward.daemon.basics.markup import PARSER
from scanward.dashboard.reports import Json
from scanward.dashboard.wording import with_doubts_marked

# These are not characters, so no stored text holds them.
_OPEN, _CLOSE = "\ufffe", "\uffff"
_TAGS = {"p", "br", "hr", "ul", "ol", "li", "blockquote", "em", "strong", "code", "pre", "mark"}
_TAGS |= {"h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"}


def page_html(page: Json) -> Markup:
    html = PARSER.render(with_doubts_marked(page, lambda _, text: _OPEN + text + _CLOSE))
    marked = html.replace(_OPEN, "<mark>").replace(_CLOSE, "</mark>")
    return Markup(nh3.clean(marked, tags=_TAGS, attributes={"ol": {"start"}, "*": set()}))


def snippet_html(hit: Json) -> Markup:
    html, position = Markup(), 0
    for start, end in hit["marks"]:
        html += Markup("{}<mark>{}</mark>").format(hit["snippet"][position:start], hit["snippet"][start:end])
        position = end
    return html + Markup.escape(hit["snippet"][position:])
