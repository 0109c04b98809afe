"""Parsing, comparing and printing amounts."""

import random

import pytest

from scanward.daemon.model.amount import PRINTED, Amount, cents_of, sums_by_currency


def test_an_amount_is_compared_by_its_value_and_not_by_its_digits():
    assert Amount.of("120").is_same_as(Amount.of("120.00", "EUR"))
    assert not Amount.of("120").is_same_as(Amount.of("1.20"))
    assert not Amount.of("120", "USD").is_same_as(Amount.of("120", "EUR"))


@pytest.mark.parametrize("text", ["12⁹⁹€", "€12,⁹⁹", "12€99", "12.99"])
def test_cents_are_cents_however_they_are_set(text):
    assert Amount.printed(PRINTED.search(text)).decimal == "12.99"


def test_raised_cents_can_be_pasted():
    assert Amount.typed("12⁹⁹ €").decimal == "12.99"


@pytest.mark.parametrize("text", ["", "1e5", "NaN", "1,5", "1" * 40, "١٢"])
def test_what_is_no_plain_decimal_is_no_amount(text):
    assert Amount.of(text) is None


def test_any_amount_survives_printing_and_parsing_and_sums_are_exact():
    chance = random.Random(1)
    every = [chance.randrange(10 ** chance.randint(1, 13)) for _ in range(500)]
    for cents in every:
        amount = Amount.of_cents(cents)
        marks = chance.choice([",.", ".,", " ,", "'."])
        grouped = f"{amount.value:,.2f}".translate(str.maketrans(",.", marks))
        assert cents_of(amount.decimal) == Amount.typed(grouped).cents == Amount.in_word(f"€{grouped}").cents == cents
    assert cents_of(sums_by_currency(Amount.of_cents(each, "EUR") for each in every)["EUR"]) == sum(every)
