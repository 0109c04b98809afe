"""Markdown without its markup, to score it by its words."""

import html

import nh3

from scanward.daemon.basics.markup import PARSER


def plain_text(markdown: str) -> str:
    return " ".join(html.unescape(nh3.clean(PARSER.render(markdown), tags=set())).split())
