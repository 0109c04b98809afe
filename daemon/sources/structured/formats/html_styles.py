"""Applying a page's own style sheets. One that it only links to is never loaded."""

from contextlib import suppress

import cssselect2
import tinycss2
from lxml.html import HtmlElement

from scanward.daemon.basics.text import printable


def inline_styles(root: HtmlElement) -> None:
    """Write the rules that match each element into its `style`, the weakest first."""
    matcher, has_rules = cssselect2.Matcher(), False
    for sheet in root.xpath("//style[not(@media) or @media='all' or @media='screen']"):
        for rule in tinycss2.parse_stylesheet(sheet.text or ""):
            if rule.type == "qualified-rule":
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
