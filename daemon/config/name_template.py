"""The template that a document's files are named by."""

import string

DEFAULT_TEMPLATE = "{year}/{date} {sender} - {title}"
PLACEHOLDERS: tuple[str, ...] = (
    "year",
    "month",
    "day",
    "date",
    "sender",
    "title",
    "kind",
    "total",
    "label",
    "name",
    "id",
    "received",
    "currency",
    "reference",
    "due_date",
    "iban",
    "period_start",
    "period_end",
)


def check_placeholders(template: str) -> None:
    """Raise ValueError, with the reason, if a template has something in braces that cannot be filled in."""
    for _, field, spec, conversion in string.Formatter().parse(template):
        if field is not None and (field not in PLACEHOLDERS or spec or conversion):
            raise ValueError(f"`{{{field}}}` is not a placeholder. Choose from: {', '.join(PLACEHOLDERS)}")


def check_template(template: str) -> None:
    """Raise ValueError, with the reason, if a template cannot be used for a file's name."""
    check_placeholders(template)
    if template.startswith("/") or ".." in template.split("/") or not template.strip():
        raise ValueError("should be a path inside the archive, such as " + DEFAULT_TEMPLATE)
