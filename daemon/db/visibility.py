"""Which documents a viewer may see. Every query for a person goes through this."""

# The viewer that sees the household's documents, and no user's.
HOUSEHOLD = ""


def visible_to(viewer: str | None) -> str:
    """A condition on `documents d`. The viewer None sees all."""
    if viewer is None:
        return "TRUE"
    name = f"CAST(x'{viewer.encode().hex()}' AS TEXT)"
    return f"(d.owner IS NULL OR d.owner = {name})"
