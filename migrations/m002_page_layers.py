"""Format 2. The records stay as they are and are upgraded when they are read, so that this step is quick."""

import hashlib

from sqlite_utils import Database


def apply(db: Database) -> None:
    db.executescript("""
        ALTER TABLE pages ADD COLUMN wanted TEXT;
        ALTER TABLE pages ADD COLUMN error TEXT;
        ALTER TABLE pages ADD COLUMN concerns TEXT NOT NULL DEFAULT '';
        UPDATE pages SET wanted = 'reading' WHERE stage = 'quick' OR (verdict IS NULL AND reason IS NULL);
        UPDATE pages SET wanted = 'fallback' WHERE stage = 'fallback';
        UPDATE pages SET concerns = 'illegible' WHERE NOT legible AND NOT approved;
        UPDATE pages SET concerns = 'failed',
            error = (SELECT json_extract(record, '$.error') FROM page_records WHERE page = id)
            WHERE verdict = 'failed';
        ALTER TABLE pages DROP COLUMN legible;
        -- The answers so far to a page that the model is in the middle of. It starts that page again.
        UPDATE page_records SET trials = NULL
            WHERE page IN (SELECT id FROM pages WHERE stage IS NOT NULL) AND trials IS NOT NULL;

        -- Pages that were taken out of a document, and can be put back.
        CREATE TABLE pages_set_aside (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            record TEXT NOT NULL
        ) STRICT;
        CREATE INDEX pages_set_aside_by_document ON pages_set_aside (document);

        -- The originals that a document's pages name.
        CREATE TABLE originals (
            sha256 TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            name TEXT NOT NULL,
            PRIMARY KEY (sha256, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX originals_by_document ON originals (document);
        INSERT INTO originals SELECT sha256, id, json_extract(record, '$.files.original')
            FROM documents JOIN document_records ON document = id;
        DROP INDEX documents_by_hash;
        ALTER TABLE documents DROP COLUMN sha256;

        -- The hashes of the files that Scanward wrote for a document. Any other file is the owner's.
        CREATE TABLE written (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            sha256 TEXT NOT NULL,
            kind TEXT NOT NULL,
            PRIMARY KEY (document, sha256)
        ) STRICT, WITHOUT ROWID;
        INSERT OR IGNORE INTO written SELECT document, value, key
            FROM document_records, json_each(record, '$.checksums');

        CREATE TABLE tombstones_2 (
            id INTEGER NOT NULL, sha256 TEXT NOT NULL, deleted TEXT NOT NULL, PRIMARY KEY (id, sha256)
        ) STRICT;
        INSERT INTO tombstones_2 SELECT * FROM tombstones;
        DROP TABLE tombstones;
        ALTER TABLE tombstones_2 RENAME TO tombstones;
        CREATE INDEX tombstones_by_hash ON tombstones (sha256);
    """)
    _hash_json_files(db)


def _hash_json_files(db: Database) -> None:
    """A finished document's JSON file is its records put together, so its hash needs no look at the archive."""
    finished = db.execute(
        """SELECT id, record FROM documents JOIN document_records ON document = id
        WHERE changes = filed AND state IN ('done', 'failed')"""
    )
    pages = """SELECT CAST(record AS BLOB) FROM pages JOIN page_records ON page = id
        WHERE document = ? ORDER BY number"""
    hashes = []
    for id, record in finished:
        digest = hashlib.sha256(record[:-1].encode() + b',"pages":[')
        for at, (page,) in enumerate(db.conn.execute(pages, (id,))):
            digest.update(b"," + page if at else page)
        digest.update(b"]}\n")
        hashes.append((id, digest.hexdigest()))
    db.conn.executemany("INSERT OR IGNORE INTO written VALUES (?, ?, 'json')", hashes)
