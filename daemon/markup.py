"""A page's Markdown as plain text."""

from markdown_it import MarkdownIt

PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["code", "image", "link", "autolink", "reference"])
)


def plain_text(markdown: str) -> str:
    pieces = []
    for token in PARSER.parse(markdown):
        if token.type == "list_item_open" and token.info:
            pieces.append(token.info + token.markup)
        elif token.children is None:
            pieces.append(token.content)
        else:
            pieces.append("".join(" " if child.type.endswith("break") else child.content for child in token.children))
    return " ".join(" ".join(pieces).split())
