"""Which pages and documents a query finds."""

import json
import os
from collections.abc import Sequence
from functools import cached_property

from scanward.daemon.db.database import LISTED, Connection
from scanward.daemon.db.filters import ORDERS, Filter
from scanward.daemon.db.query import Demand, Query, spellings

# Reading through a page takes as long as looking up a common word on this many, so scattered pages are read.
_COST_OF_READING = 20
# Looking up a common word is most of a search's time, and is shared among the cores.
_PAGES_WORTH_A_CORE, _MOST_CORES = 2_000, 4


class Match:
    """What a query finds among the `wanted` documents: each term is on one of a document's pages, or in its title."""

    def __init__(self, connection: Connection, query: Query, wanted: Filter) -> None:
        self._db, self.query, self.wanted = connection, query, wanted
        for choice in query.choices:
            ids = set().union(*map(self._meeting, choice))
            self.wanted = self.wanted.among(ids)

    def _meeting(self, demand: Demand) -> set[int]:
        def ids_of(wanted: Filter) -> set[int]:
            where, values = wanted.on_documents()
            return set(self._db.column(f"SELECT id FROM documents d WHERE {where}", *values))

        if demand.term:
            found = set(Match(self._db, Query([demand.term], []), self.wanted).documents() or ())
        else:
            found = ids_of(self.wanted.narrowed(demand.conditions))
        return ids_of(self.wanted) - found if demand.is_negated else found

    @cached_property
    def by_text(self) -> list[int]:
        """The pages that hold every term, from the newest."""
        if self.wanted != Filter():
            return pages_holding(self._db, self.query.terms, among=self._pages_that_pass(self.wanted))
        ids = pages_holding(self._db, self.query.terms)
        in_trash = set(self._pages_that_pass(Filter(trash=True)))
        return [id for id in ids if id not in in_trash] if in_trash else ids

    @cached_property
    def by_title(self) -> list[int]:
        """The pages that lack only terms that their title or other pages have. A first page has its title's."""
        where, values = self.wanted.on_pages()
        sql = f"""SELECT p.id FROM documents d CROSS JOIN pages p ON p.document = d.id
            WHERE d.id IN {LISTED} AND number > 1 AND {where}"""
        found: set[int] = set()
        for missing, documents in self._by_terms_missing_from_title().items():
            later_pages = self._db.column(sql, json.dumps(documents), *values)
            found.update(pages_holding(self._db, missing, among=later_pages))
        by_title = sorted(found.difference(self.by_text), reverse=True) if found else []
        return by_title + self._spread(self.by_text + by_title)

    def _spread(self, found: list[int]) -> list[int]:
        """For each other document whose pages have the terms between them, its first page with the first term."""
        if len(set(self.query.terms)) < 2:
            return []
        where, values = self.wanted.on_pages()
        sql = f"""SELECT p.id, d.id FROM documents d CROSS JOIN pages p ON p.document = d.id WHERE {where}
            AND d.id IN (SELECT document FROM pages WHERE number = 2)
            AND d.id NOT IN (SELECT document FROM pages WHERE id IN {LISTED}) ORDER BY d.id, number DESC"""
        owners = dict(self._db.run(sql, *values, json.dumps(found)).fetchall())
        holding: set[int] = set()
        for term in reversed(self.query.terms):
            holding = set(pages_holding(self._db, [term], among=list(owners)))
            left = {owners[page] for page in holding}
            owners = {page: document for page, document in owners.items() if document in left}
        return list({document: page for page, document in owners.items() if page in holding}.values())[::-1]

    @cached_property
    def unread_documents(self) -> list[int]:
        """Those that are found by their title, and by none of their pages so far."""
        where, values = self.wanted.on_documents()
        sql = f"""SELECT d.id FROM titles CROSS JOIN documents d ON d.id = titles.rowid
            WHERE titles MATCH ? AND d.state != 'done' AND {where}
            AND NOT EXISTS (SELECT 1 FROM pages p CROSS JOIN search ON search.rowid = p.id
                WHERE document = d.id AND search MATCH ?) ORDER BY d.id DESC"""
        terms = all_of(self.query.terms)
        return self._db.column(sql, terms, *values, terms)

    def count(self) -> int:
        """How many hits there are. An unread document is one."""
        return len(self.unread_documents) + len(self.by_text) + len(self.by_title)

    def sorted(self, sort: str, limit: int, offset: int) -> list[int]:
        """Some of the pages, in an order of their documents."""
        sql = f"""SELECT p.id FROM json_each(?) found CROSS JOIN pages p ON p.id = found.value
            CROSS JOIN documents d ON d.id = p.document ORDER BY {ORDERS[sort]}, number LIMIT ? OFFSET ?"""
        return self._db.column(sql, json.dumps(self.by_text + self.by_title), limit, offset)

    def documents(self) -> list[int] | None:
        """The ids of the documents found, or None if the query has no terms."""
        if self.query.is_unusable:
            return []
        if not self.query.terms:
            return None
        sql = "SELECT json_group_array(document) FROM json_each(?) found CROSS JOIN pages p ON p.id = found.value"
        of_pages = self._db.gather(sql, [(json.dumps(self.by_text + self.by_title),)])
        return sorted({*of_pages, *self.unread_documents})

    def _pages_that_pass(self, wanted: Filter) -> list[int]:
        where, values = wanted.on_pages()
        # Left to itself, SQLite goes through all pages where the documents' columns would rule most of them out.
        join = "JOIN" if wanted.values("verdict") else "CROSS JOIN"
        sql = f"SELECT json_group_array(p.id) FROM documents d {join} pages p ON p.document = d.id WHERE {where}"
        return self._db.gather(sql, [tuple(values)])

    def _by_terms_missing_from_title(self) -> dict[tuple[str, ...], list[int]]:
        """The documents whose title has some of the terms, but not all."""
        terms = set(self.query.terms)
        in_title: dict[int, set[str]] = {}
        for term in terms if len(terms) > 1 else ():
            for id in self._db.column("SELECT rowid FROM titles WHERE titles MATCH ?", all_of([term])):
                in_title.setdefault(id, set()).add(term)
        groups: dict[tuple[str, ...], list[int]] = {}
        for id, had in in_title.items():
            if missing := tuple(sorted(terms - had)):
                groups.setdefault(missing, []).append(id)
        return groups


def pages_holding(db: Connection, terms: Sequence[str], among: list[int] | None = None) -> list[int]:
    """The pages whose indexed text has every term, from the newest. Without `among`, those in the trash too."""
    if among == []:
        return []
    if among is None:
        ids = _look_up(db, terms, range(1, (db.value("SELECT max(id) FROM pages") or 0) + 1))
    elif _are_scattered(among):
        ids = _read_through(db, terms, among)
    else:
        ids = list(set(among).intersection(_look_up(db, terms, _range_of(among))))
    return sorted(ids, reverse=True)


def _look_up(db: Connection, terms: Sequence[str], ids: range) -> list[int]:
    sql = "SELECT json_group_array(rowid) FROM search WHERE search MATCH ? AND rowid BETWEEN ? AND ?"
    return db.gather(sql, [(all_of(terms), part[0], part[-1]) for part in _part_for_each_core(ids)])


def _read_through(db: Connection, terms: Sequence[str], ids: list[int]) -> list[int]:
    has_terms = " AND ".join(f"({' OR '.join('instr(text, ?)' for _ in spellings(term))})" for term in terms)
    sql = f"SELECT json_group_array(rowid) FROM search WHERE rowid IN {LISTED} AND {has_terms}"
    wanted = [spelling for term in terms for spelling in spellings(term)]
    return db.gather(sql, [(json.dumps(part), *wanted) for part in _part_for_each_core(ids)])


def _are_scattered(ids: list[int]) -> bool:
    return len(ids) * _COST_OF_READING < len(_range_of(ids))


def _range_of(ids: list[int]) -> range:
    return range(min(ids), max(ids) + 1)


def _part_for_each_core(ids: Sequence[int]) -> list[Sequence[int]]:
    cores = min(len(os.sched_getaffinity(0)), _MOST_CORES)
    size = max(len(ids) // cores + 1, _PAGES_WORTH_A_CORE)
    return [ids[start : start + size] for start in range(0, len(ids), size)]


def all_of(terms: Sequence[str]) -> str:
    """Some terms as FTS5 asks for them. They hold only letters, digits and spaces, so none can be an operator."""
    either = [" OR ".join(f'"{spelling}"' for spelling in spellings(term)) for term in dict.fromkeys(terms)]
    return " AND ".join(f"({each})" for each in either)
