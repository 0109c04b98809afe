import random
from dataclasses import replace

import pytest
from support.records import new_document, page_of, page_with

from scanward.daemon.db.filters import Filter
from scanward.daemon.db.query import Query
from scanward.daemon.db.store import Store
from scanward.daemon.model.geometry import corners, spread_words
from scanward.daemon.model.page import Line

TEXTS = {
    1: "Ihre Haftpflichtversicherung bei Müller in der Straße, Nummer KV-4471/093825",
    2: "北方自来水公司的账单 IBAN DE89 3704 0044 0532 0130 00",
    3: "The water in the garden bill and more words around them to make this page a longer one",
    4: "Water bill 184.62",
}


def search(store, typed, limit, offset=0):
    return store.search.hits(store.search.match(typed, Filter()), limit, offset)


def page_of_text(text, number):
    quad = corners((0, 0, 1, 0.1))
    return replace(page_of([Line(quad, spread_words(quad, text, 0, 1))]), number=number)


@pytest.fixture(scope="module")
def find(tmp_path_factory):
    with Store(tmp_path_factory.mktemp("search") / "db", write=True) as store:
        for id, text in TEXTS.items():
            document, page = new_document(id), page_with(text)
            document.found.date, document.owner.labels = f"2026-0{id}-10", ["Tax papers"] * (id == 3)
            document.found.total = f"{id}0.00"
            if id == 4:
                words = page.evidence.lines[0].words
                words[-1] = replace(words[-1], doubt="disputed", other="134.62")
            store.documents.save(document)
            store.pages.save(document, page)
        yield lambda query: search(store, query, 10).hits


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
        ("water -garden", [4]),
        ("-water", [2, 1]),
        ('"pflicht"', []),
        ('"in" -garden', [1]),
        ("garden OR pflicht", [3, 1]),
        ('water -label:"Tax papers"', [4]),
        ("water -label:*", [4]),
        ("label:* OR pflicht", [3, 1]),
        ("total:10..25", [2, 1]),
        ("total:£30..", [4, 3]),
        ("date:1.2.2026..3/2026", [3, 2]),
        ('since:"April 2026"', [4]),
        ("water total:lots", []),
    ],
)
def test_what_a_query_finds(find, query, expected):
    assert [hit.document for hit in find(query)] == expected


def test_a_snippet_marks_the_hit(find):
    (hit,) = find("muller")
    assert [hit.snippet[start:end] for start, end in hit.marks] == ["Müller"]


def test_no_query_is_an_error(find):
    chance = random.Random(1)
    pieces = [
        *"\"'*^():-+ \0\ud800账é%",
        "AND",
        "NEAR",
        "water",
        "label:",
        "date:",
        "verdict:",
        "text:",
        "OR",
        "total:",
        "..",
        "1",
    ]
    for _ in range(1000):
        assert {hit.document for hit in find("".join(chance.choices(pieces, k=chance.randrange(8))))} <= set(TEXTS)


def test_a_label_that_is_taken_off_is_forgotten(tmp_path):
    with Store(tmp_path / "db", write=True) as store:
        document = new_document()
        for labels in (["Tax", "Water"], ["Water"]):
            document.owner.labels = labels
            store.documents.save(document)
        assert [store.documents.select(Filter.of(label=label)).count() for label in ("tax", "water")] == [0, 1]


def test_paging_reaches_every_hit_once(tmp_path):
    with Store(tmp_path / "db", write=True) as store, store.transaction():
        store.documents.save(document := new_document())
        for number in range(1, 261):
            store.pages.save(document, page_of_text("waterfall" if number % 7 else "water", number))
        found = [search(store, "water", 50, offset) for offset in range(0, 300, 50)]
        assert {each.count for each in found} == {260}
        assert sorted(hit.page for each in found for hit in each.hits) == list(range(1, 261))


def test_numbers_that_are_gathered_on_several_cores_keep_their_order(tmp_path):
    with Store(tmp_path / "db", write=True) as store:
        store.connection.run("CREATE TABLE numbers AS SELECT value FROM json_each('[1, 2, 3, 4, 5]')")
        sql = "SELECT json_group_array(value) FROM numbers WHERE value BETWEEN ? AND ?"
        assert store.connection.gather(sql, [(1, 2), (7, 8), (3, 9)]) == [1, 2, 3, 4, 5]


def is_hit(terms, number, title, text):
    """A title that has every term finds only the first page."""
    if number > 1 and all(term in title for term in terms):
        title = ""
    return all(term in title or term in text for term in terms)


def spread_hits(terms, pages, hits):
    """A document that has the terms only between its pages is found at its first page with the first term."""
    found = []
    for id in {id for id, *_ in pages} - {id for id, _ in hits}:
        texts = {number: f"{title * (number == 1)} {text}" for own, number, title, text in pages if own == id}
        if all(term in " ".join(texts.values()) for term in terms):
            found.append((id, min(number for number, text in texts.items() if terms[0] in text)))
    return found


def test_a_search_finds_what_reading_every_page_would(tmp_path):
    """The label's pages are so scattered that they are read through, and the year's are looked up."""
    chance = random.Random(1)
    words = ["water", "waterfall", "fall", "bill", "billing", "4471", "44", "71", "meter"]
    pages = []
    with Store(tmp_path / "db", write=True) as store, store.transaction():
        for id in range(1, 91):
            document = new_document(id)
            document.status.state = "done"
            document.owner.deleted = "2026-01-01" if id % 7 == 0 else None
            document.found.date, document.found.sender = f"{2020 + id % 2}-01-01", chance.choice(words[:5])
            document.owner.labels = ["tax"] * (id % 44 == 1)
            store.documents.save(document)
            for number in (1, 2):
                text = " ".join(chance.choices(words, k=4))
                store.pages.save(document, page_of_text(text, number))
                if not document.owner.deleted:
                    pages.append((id, number, document.found.sender, text.replace("44 71", "4471")))
        filters = {"": range(1, 91), "label:tax": (1, 45, 89), "date:2020": range(2, 91, 2)}
        for _ in range(100):
            terms = chance.sample(["water", "ater", "fall", "bill", "lling", "meter", "4471"], chance.randint(1, 3))
            typed, ids = chance.choice(list(filters.items()))
            expected = [(id, number) for id, number, *texts in pages if id in ids and is_hit(terms, number, *texts)]
            expected = sorted(expected + spread_hits(terms, [each for each in pages if each[0] in ids], expected))
            match = store.search.match(" ".join([*terms, typed]), Filter())
            found = store.search.hits(match, 200, sort=chance.choice([None, "date"]))
            assert sorted((hit.document, hit.page) for hit in found.hits) == expected
            assert (found.count, match.documents()) == (len(expected), sorted({id for id, _ in expected}))


def test_an_old_page_with_the_whole_word_goes_before_newer_ones_with_part_of_it(tmp_path):
    with Store(tmp_path / "db", write=True) as store, store.transaction():
        store.documents.save(document := new_document())
        for number in range(1, 211):
            store.pages.save(document, page_of_text("water" if number == 2 else "waterfall", number))
        assert search(store, "water", 1).hits[0].page == 2


def test_a_snippet_starts_just_before_the_first_hit_wherever_that_is():
    words = [f"w{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(80)]
    for at in range(79):
        text, marks = Query.parse(f'"{words[at]} {words[at + 1]}"').snippet(" ".join(words))
        first = max(at - 6, 0)
        assert text == "…" * (first > 0) + " ".join(words[first : first + 24]) + "…" * (first + 24 < 80)
        assert [text[start:end] for start, end in marks] == words[at : at + 2]
