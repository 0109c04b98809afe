"""Reading a page's Markdown as a viewer does."""

from scanward.daemon.basics.markup import PARSER


def plain_text(markdown):
    words = []
    for token in PARSER.parse(markdown):
        if token.type == "list_item_open" and token.info:
            words.append(token.info + token.markup)
        elif token.type == "inline":
            words += "".join(child.content or " " * child.type.endswith("break") for child in token.children).split()
    return " ".join(words)
