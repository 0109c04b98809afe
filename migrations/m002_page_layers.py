"""Format 2. The records stay as they are and are upgraded when they are read, so that this step is quick."""

import hashlib
import re
import unicodedata

from sqlite_utils import Database

_LEGAL_FORM = re.compile(
    r"(?: (?:gmbh|co|kg|ag|e v|ltd|limited|llc|llp|plc|inc|corp|corporation|b v|n v|bv|nv|s a|sa|sarl|sas|s l|s p a"
    r"|spa|srl|sp z o o|ab|oy|a s|aps|sdn|bhd|pty|pvt))+$"
)
_STROKED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def apply(db: Database) -> None:
    db.executescript("""
        ALTER TABLE pages ADD COLUMN wanted TEXT;
        ALTER TABLE pages ADD COLUMN error TEXT;
        ALTER TABLE pages ADD COLUMN concerns TEXT NOT NULL DEFAULT '';
        ALTER TABLE pages ADD COLUMN audited INTEGER NOT NULL DEFAULT 0;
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

        -- The work that goes before an import's backlog, whose ranks lie below this.
        CREATE INDEX documents_by_urgent_task ON documents (task, id) WHERE task IS NOT NULL AND rank > -1099511627776;

        -- The last message taken from each IMAP folder.
        CREATE TABLE mailboxes (name TEXT PRIMARY KEY, validity INTEGER NOT NULL, uid INTEGER NOT NULL) STRICT;

        CREATE TABLE tombstones_2 (
            id INTEGER NOT NULL, sha256 TEXT NOT NULL, deleted TEXT NOT NULL, PRIMARY KEY (id, sha256)
        ) STRICT;
        INSERT INTO tombstones_2 SELECT * FROM tombstones;
        DROP TABLE tombstones;
        ALTER TABLE tombstones_2 RENAME TO tombstones;
        CREATE INDEX tombstones_by_hash ON tombstones (sha256);
    """)
    _hash_json_files(db)
    _add_what_documents_are_found_by(db)


def _folded(text: str) -> str:
    """As the index held text in this release. A migration must not change with the code around it."""
    parts = unicodedata.normalize("NFKD", text).casefold().translate(_STROKED)
    kept = (char if char.isalnum() else " " for char in parts if unicodedata.category(char)[0] != "M")
    return " ".join("".join(kept).split())


def _add_what_documents_are_found_by(db: Database) -> None:
    db.conn.create_function("sender_key", 1, lambda name: _LEGAL_FORM.sub("", _folded(name)).replace(" ", ""))
    db.conn.create_function("letters_only", 1, lambda text: _folded(text).replace(" ", ""))
    db.conn.create_function("indexed_text", 1, lambda text: f" {_folded(text)} ")
    db.executescript("""
        ALTER TABLE documents ADD COLUMN received TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN keep INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN sender TEXT;
        ALTER TABLE documents ADD COLUMN sender_key TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN sender_letters TEXT NOT NULL DEFAULT '';
        ALTER TABLE documents ADD COLUMN kind TEXT;
        ALTER TABLE documents ADD COLUMN cents INTEGER;
        ALTER TABLE documents ADD COLUMN currency TEXT;
        UPDATE documents SET (received, keep, sender, kind, cents, currency) = (
            SELECT json_extract(record, '$.received'), json_array_length(record, '$.shred_blockers') > 0,
                json_extract(record, '$.sender'), json_extract(record, '$.kind'),
                CAST(round(json_extract(record, '$.total') * 100) AS INTEGER), json_extract(record, '$.currency')
            FROM document_records WHERE document = id);
        UPDATE documents SET sender_key = sender_key(sender), sender_letters = letters_only(sender)
            WHERE sender IS NOT NULL;
        CREATE INDEX documents_by_sender ON documents (sender_key, id) WHERE deleted IS NULL;

        ALTER TABLE labels ADD COLUMN spelling TEXT NOT NULL DEFAULT '';
        UPDATE labels SET spelling = coalesce((SELECT value FROM document_records r, json_each(record, '$.labels')
            WHERE r.document = labels.document AND letters_only(value) = letters_only(label)), label);

        -- What a document's source is known by, and when the owner last set its details.
        CREATE TABLE source_keys (
            key TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            taught TEXT,
            PRIMARY KEY (key, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX source_keys_by_document ON source_keys (document);
        CREATE INDEX lessons ON source_keys (key, taught) WHERE taught IS NOT NULL;

        -- A document's name and details, folded, with its id as the rowid.
        CREATE VIRTUAL TABLE titles USING fts5 (text, tokenize = 'trigram case_sensitive 1');
        INSERT INTO titles (rowid, text) SELECT document, indexed_text(json_extract(record, '$.name') || ' '
            || coalesce(json_extract(record, '$.title'), '') || ' ' || coalesce(json_extract(record, '$.sender'), ''))
            FROM document_records;
        CREATE TRIGGER documents_leave_titles AFTER DELETE ON documents BEGIN
            DELETE FROM titles WHERE rowid = old.id;
        END;
    """)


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
