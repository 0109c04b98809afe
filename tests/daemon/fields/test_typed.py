import pytest

from scanward.daemon.fields.typed import typed_day, typed_period
from scanward.daemon.model.amount import Amount
from scanward.daemon.model.errors import UsageError


@pytest.mark.parametrize(
    ("text", "order", "expected"),
    [
        ("31/12/2026", None, "2026-12-31"),
        ("03/04/2026", "DMY", "2026-04-03"),
        ("03/04/2026", "MDY", "2026-03-04"),
        ("1.3.2025", "MDY", "2025-03-01"),
        ("March 2025", None, "2025-03"),
        ("3rd Mar 2025", None, "2025-03-03"),
        ("12. März 2025", None, "2025-03-12"),
        ("2025", None, "2025"),
    ],
)
def test_a_date_is_taken_as_people_type_it(text, order, expected):
    assert typed_period(text, order) == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [("0026-03-01", "year 0026"), ("03/04/2026", "either order"), ("30.2.2026", "no day"), ("May 2026", "look like")],
)
def test_a_day_that_is_refused_says_why(text, reason):
    with pytest.raises(UsageError, match=reason):
        typed_day(text, None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [("£18.50", "18.50"), ("1.234,5 €", "1234.50"), ("1,234.50", "1234.50"), ("-EUR 7", "-7.00"), ("18,5", "18.50")],
)
def test_an_amount_is_taken_as_people_type_it(text, expected):
    assert Amount.typed(text).decimal == expected


@pytest.mark.parametrize("text", ["1,234", "lots", "1e5", "1.2.3"])
def test_an_amount_that_could_mean_several_things_is_refused(text):
    with pytest.raises(UsageError):
        Amount.typed(text)
