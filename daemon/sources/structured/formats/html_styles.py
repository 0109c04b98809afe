"""Applying a page's own style sheets. One that it only links to is never loaded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

from scanward.daemon.basics.text import printable

# A query that a desktop's screen meets: it asks for nothing but a screen and a least width.
_FOR_A_DESKTOP = re.compile(r"(?:\s|only|all|screen|and|\(\s*min-(?:device-)?width\s*:\s*\d{1,3}px\s*\))+")


def _rules_in(rules: list[Any]) -> Iterator[Any]:
    """Give the rules that hold on a desktop's screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            queries = tinycss2.serialize(rule.prelude).lower().split(",")
            if any(map(_FOR_A_DESKTOP.fullmatch, queries)):
                yield from _rules_in(tinycss2.parse_rule_list(rule.content))


def inline_styles(root: HtmlElement) -> None:
    """Write the rules that match each element into its `style`, the weakest first."""
    matcher, has_rules = cssselect2.Matcher(), False
    for sheet in root.xpath("//style[not(@media) or @media='all' or @media='screen']"):
        for rule in _rules_in(tinycss2.parse_stylesheet(sheet.text or "")):
            with suppress(cssselect2.SelectorError):  # a browser passes over such a rule too
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, tinycss2.serialize(rule.content))
                    has_rules = True
    if not has_rules:
        return
    for wrapper in cssselect2.ElementWrapper.from_html_root(root).iter_subtree():
        matched = [declarations for _, _, pseudo_element, declarations in matcher.match(wrapper) if not pseudo_element]
        if matched:
            element = wrapper.etree_element
            element.set("style", printable(";".join([*matched, element.get("style", "")])))
