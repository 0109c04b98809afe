import random
from dataclasses import replace

import pytest
from support.records import new_document, page_of, page_with

from scanward.daemon.records.geometry import corners, spread_words
from scanward.daemon.records.page import Line
from scanward.daemon.store import Store
from scanward.daemon.store.filters import Filter

TEXTS = {
    1: "Ihre Haftpflichtversicherung bei Müller in der Straße, Nummer KV-4471/093825",
    2: "北方自来水公司的账单 IBAN DE89 3704 0044 0532 0130 00",
    3: "The water in the garden bill and more words around them to make this page a longer one",
    4: "Water bill 184.62",
}


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("search") / "db", write=True) as store:
        for id, text in TEXTS.items():
            document, page = new_document(id), page_with(text)
            document.fields.date, document.owner.labels = f"2026-0{id}-10", ["Tax papers"] * (id == 3)
            if id == 4:
                words = page.evidence.lines[0].words
                words[-1] = replace(words[-1], doubt="disputed", other="134.62")
            store.documents.save(document)
            store.pages.save(document, page)
        yield lambda query: store.search.find(query, Filter(), 10).hits


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("MULLER strasse", [1]),
        ("pflicht", [1]),
        ("09382", [1]),
        ("kv-4471/09", [1]),
        ("账单", [2]),
        ("单账", []),
        ("DE89370400440532013000", [2]),
        ("water bill", [4, 3]),
        ('"water bill"', [4]),
        ("134.62", [4]),
        ("184,62", [4]),
        ('water label:"tax papers"', [3]),
        ("water verdict:disputed", [4]),
        ("water date:2026-03", [3]),
        ("water since:2026-04", [4]),
        ("water NOT garden", []),
        ("Date:2026-3", [3]),
        ("water until:2026-1", []),
        ('label:"Tax papers"', [3]),
        ("KV4471093", [1]),
        ("0938-25", [1]),
    ],
)
def test_what_a_query_finds(find, query, expected):
    assert [hit.document for hit in find(query)] == expected


def test_a_snippet_marks_the_hit(find):
    (hit,) = find("muller")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["Müller"]


def test_no_query_is_an_error(find):
    chance = random.Random(1)
    pieces = [*"\"'*^():-+ \0\ud800账é%", "AND", "NEAR", "water", "label:", "date:", "verdict:", "text:"]
    for _ in range(1000):
        assert {hit.document for hit in find("".join(chance.choices(pieces, k=chance.randrange(8))))} <= set(TEXTS)


def test_a_label_that_is_taken_off_is_forgotten(tmp_path):
    with Store(tmp_path / "db", write=True) as store:
        document = new_document()
        for labels in (["Tax", "Water"], ["Water"]):
            document.owner.labels = labels
            store.documents.save(document)
        assert [store.documents.select(Filter(label=label)).count() for label in ("tax", "water")] == [0, 1]


def test_paging_reaches_every_hit_once(tmp_path):
    with Store(tmp_path / "db", write=True) as store, store.transaction():
        store.documents.save(document := new_document())
        for number in range(1, 261):
            quad = corners((0, 0, 1, 0.1))
            page = page_of([Line(quad, spread_words(quad, "waterfall" if number % 7 else "water", 0, 1))])
            store.pages.save(document, replace(page, number=number))
        found = [store.search.find("water", Filter(), 50, offset) for offset in range(0, 300, 50)]
        assert {each.count for each in found} == {260}
        assert sorted(hit.page for each in found for hit in each.hits) == list(range(1, 261))


def test_a_count_that_is_shared_among_cores_is_the_same(tmp_path):
    with Store(tmp_path / "db", write=True) as store:
        store.connection.run("CREATE TABLE numbers AS SELECT value FROM json_each('[1, 2, 3, 4, 5]')")
        assert store.connection.total("SELECT count(*) FROM numbers WHERE value BETWEEN ? AND ?", [(1, 2), (3, 9)]) == 5
