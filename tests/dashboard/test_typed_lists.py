from random import Random

import pytest

from scanward.dashboard.typed_lists import as_typed, names_in


@pytest.mark.parametrize(
    ("typed", "names"),
    [("", []), (" Tax ,, Home,", ["Tax", "Home"]), ('"Tax, 2026", 12" pipe', ["Tax, 2026", '12" pipe'])],
)
def test_names_are_read_as_people_type_them(typed, names):
    assert names_in(typed) == names


def test_any_names_are_read_as_they_were_written():
    chance = Random(1)
    for _ in range(300):
        names = ["".join(chance.choices(["a", ",", '"', "b c"], k=chance.randint(1, 5))) for _ in range(3)]
        assert names_in(as_typed(names)) == names
