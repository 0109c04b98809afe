"""Which documents a viewer may see. Every query for a person goes through this."""

# The viewer that sees the household's documents, and no user's.
HOUSEHOLD = ""


def visible_to(viewer: str | None) -> str:
    """A condition on `documents d`. The viewer None sees all."""
    if viewer is None:
        return "TRUE"
    return f"(d.owner IS NULL OR d.owner = {as_sql(viewer)})"


def as_sql(viewer: str | None) -> str:
    """A viewer's name as a value in a query."""
    return "NULL" if viewer is None else f"CAST(x'{viewer.encode().hex()}' AS TEXT)"
