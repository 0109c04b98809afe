"""A sender's amounts over time, as bars."""

from datetime import date

from scanward.daemon.export.public_json import Json

# In hundredths of the plot's width.
_WIDEST_BAR, _FILLED = 3, 60


def plot_of(found: Json) -> Json | None:
    """Each amount with its `x` and `height` in hundredths of the plot. One alone makes no plot."""
    amounts = found["amounts"]
    days = [date.fromisoformat(each["date"]).toordinal() for each in amounts]
    if len(set(days)) < 2:
        return None
    highest = max(amounts, key=lambda each: abs(float(each["total"])))["total"]
    width = min(_WIDEST_BAR, _FILLED / len(amounts))
    across, up = (100 - width) / (days[-1] - days[0]), 100 / (abs(float(highest)) or 1)
    bars = [
        each | {"x": round((day - days[0]) * across, 2), "height": round(abs(float(each["total"])) * up, 2)}
        for each, day in zip(amounts, days, strict=True)
    ]
    return {"bars": bars, "width": round(width, 2), "highest": highest, "currency": found["currency"] or ""}
