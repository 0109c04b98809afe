"""The text of payment codes."""

import random

import pytest
from support.post import WATER

from scanward.daemon.model.amount import Amount
from scanward.daemon.model.payment_codes import epc_text, is_sound_epc, values_in

BELGIAN, FINNISH = "BE68539007547034", "FI2112345600000785"


@pytest.mark.parametrize(
    ("reference", "iban", "structured", "free_text"),
    [
        ("RF18 5390 0754 7034", WATER, "RF18539007547034", ""),
        ("RF19 5390 0754 7034", WATER, "", "RF19 5390 0754 7034"),
        ("+++090/9337/55493+++", BELGIAN, "090933755493", ""),
        ("12345 67897", FINNISH, "1234567897", ""),
        ("12345 67897", WATER, "", "12345 67897"),
        ("Deb. 12345 / Fact. 9876543", WATER, "", "Deb. 12345 / Fact. 9876543"),
    ],
)
def test_a_reference_goes_into_the_field_where_it_belongs(reference, iban, structured, free_text):
    lines = [*epc_text("A", iban, Amount.of("5"), reference).split("\n"), "", ""]
    assert lines[7:11] == ["EUR5.00", "", structured, free_text]


def test_any_code_keeps_to_its_bytes_and_its_lines():
    chance = random.Random(1)
    for _ in range(200):
        name, reference = ("".join(chance.choices("aü€😀 \n", k=chance.randint(1, 200))) for _ in range(2))
        text = epc_text(f"N{name}", WATER, Amount.of("12.3"), reference)
        assert len(text.encode()) <= 331
        assert is_sound_epc(text)
        assert (values_in(text)["iban"], values_in(text)["total"]) == (WATER, "12.30")
