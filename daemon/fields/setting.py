"""Giving a field its value, with its place and its confidence."""

from scanward.daemon.fields.sheet import Spot
from scanward.daemon.model.fields import BY_RULE, Fields

# The confidence of a value that something speaks against. It is below every threshold.
UNSURE = 0.5
# Where these stand says little, so they are not cited.
_UNCITED = ("kind", "currency")


def set_field(fields: Fields, field: str, value: str, spot: Spot | None, confidence: float) -> None:
    """Set a field."""
    setattr(fields, field, value)
    fields.confidence[field] = min(round(confidence, 3), BY_RULE)
    if spot and field not in _UNCITED:
        fields.evidence[field] = spot.citation


def clear(fields: Fields, *names: str) -> None:
    """Leave some fields empty."""
    for field in names:
        setattr(fields, field, None)
        fields.evidence.pop(field, None)
        fields.confidence.pop(field, None)
        fields.alternatives.pop(field, None)
    fields.to_check = [field for field in fields.to_check if field not in names]
