"""Format 3: every record is rewritten once, and senders, labels and kinds become rows."""

import logging
import time

from pydantic_core import from_json, to_json
from sqlite_utils import Database

from scanward.migrations.documents import document_record
from scanward.migrations.pages import page_record

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_REPORTS = 5


def apply(db: Database) -> None:
    db.executescript("""
        ALTER TABLE pages RENAME COLUMN gravity TO harm;
        ALTER TABLE pages RENAME COLUMN strikes TO fault_points;

        -- A document's fields are found again while its words have changed more often than that was done.
        ALTER TABLE documents ADD COLUMN word_changes INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN fields_found INTEGER NOT NULL DEFAULT 0;
        UPDATE documents SET word_changes = 1 WHERE changes > filed OR state != 'done';

        -- A sender is learnt as of the time when it was set.
        UPDATE source_keys SET taught = (
            SELECT iif(instr(json_extract(record, '$.owner_set'), '"sender"'), coalesce((
                SELECT max(json_extract(value, '$.time')) FROM json_each(record, '$.history')
                WHERE json_type(value, '$.fields.sender') IS NOT NULL), ''), NULL)
            FROM document_records r WHERE r.document = source_keys.document
        ) WHERE taught IS NOT NULL;
        -- When the owner last set or confirmed any field.
        ALTER TABLE source_keys ADD COLUMN checked TEXT;
        UPDATE source_keys SET checked = taught;
        CREATE INDEX checked_sources ON source_keys (key, checked) WHERE checked IS NOT NULL;

        ALTER TABLE documents ADD COLUMN to_check INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN addressee TEXT;
        ALTER TABLE documents ADD COLUMN needs_owner INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN backed_up INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN paper TEXT NOT NULL DEFAULT 'wait';
        UPDATE documents SET needs_owner = state = 'failed',
            paper = CASE WHEN state = 'failed' THEN 'rescan' WHEN keep THEN 'wait' ELSE 'shred' END;
        CREATE INDEX documents_to_check ON documents (id) WHERE to_check;
        CREATE INDEX documents_for_the_owner ON documents (id) WHERE needs_owner;

        ALTER TABLE documents ADD COLUMN is_new INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX new_documents ON documents (id) WHERE is_new;
        CREATE INDEX second_pages ON pages (document) WHERE number = 2;
        CREATE TABLE settings (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, record TEXT NOT NULL) STRICT;
        CREATE TABLE passwords (password TEXT PRIMARY KEY) STRICT;
        CREATE TABLE refusals (
            name TEXT NOT NULL, reason TEXT NOT NULL, user TEXT NOT NULL, UNIQUE (name, reason, user)
        ) STRICT;
        ALTER TABLE mailboxes ADD COLUMN started TEXT;
        ALTER TABLE tombstones ADD COLUMN owner TEXT;
        ALTER TABLE tombstones ADD COLUMN came_for TEXT;
        ALTER TABLE documents ADD COLUMN duplicate_of INTEGER;
        ALTER TABLE documents ADD COLUMN owner TEXT;
        ALTER TABLE documents ADD COLUMN reminds_of INTEGER;
        CREATE INDEX reminders ON documents (reminds_of) WHERE reminds_of IS NOT NULL;
        ALTER TABLE documents ADD COLUMN to_compare INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_to_compare ON documents (id) WHERE to_compare;
        -- NULL unless it is unpaid.
        ALTER TABLE documents ADD COLUMN due TEXT;
        CREATE INDEX documents_due ON documents (due) WHERE due IS NOT NULL;
        CREATE TABLE own_dates (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, name TEXT NOT NULL, day TEXT NOT NULL,
            PRIMARY KEY (document, name)
        ) STRICT, WITHOUT ROWID;

        -- The words of `search`, for ranking. It stores no text, so what is to leave it must be spelt out.
        CREATE VIRTUAL TABLE words USING fts5 (title, text, tokenize = "ascii tokenchars '|'", content = '');
        CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);
        CREATE VIEW search_parts AS SELECT rowid AS id,
            substr(text, 1, instr(text, '||') - 1) AS title, substr(text, instr(text, '||') + 2) AS text FROM search;
        INSERT INTO words (rowid, title, text) SELECT * FROM search_parts;
        CREATE TRIGGER pages_leave_words BEFORE DELETE ON pages BEGIN
            INSERT INTO words (words, rowid, title, text) SELECT 'delete', * FROM search_parts WHERE id = old.id;
        END;

        -- NULL until a page has been judged for damage.
        ALTER TABLE pages ADD COLUMN medium TEXT;
        CREATE INDEX pages_to_judge ON pages (document, number) WHERE medium IS NULL;
    """)
    _make_rows_of_names(db)
    _rewrite_records(db)


def _make_rows_of_names(db: Database) -> None:
    db.executescript("""
        -- A key is a name in the form that its spellings share.
        CREATE TABLE senders (
            id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL
        ) STRICT;
        CREATE TABLE kinds (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL) STRICT;
        ALTER TABLE labels RENAME TO old_labels;
        CREATE TABLE labels (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL) STRICT;
        CREATE TABLE document_labels (
            label INTEGER NOT NULL REFERENCES labels,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            PRIMARY KEY (label, document)
        ) STRICT, WITHOUT ROWID;
        ALTER TABLE documents ADD COLUMN sender_id INTEGER REFERENCES senders;
        ALTER TABLE documents ADD COLUMN kind_id INTEGER REFERENCES kinds;

        UPDATE documents SET sender_key = sender WHERE sender_key = '' AND sender IS NOT NULL;
        INSERT OR IGNORE INTO senders (key, name)
            SELECT sender_key, sender FROM documents WHERE sender_key != '' ORDER BY deleted IS NOT NULL, id;
        INSERT INTO kinds (key, name) SELECT DISTINCT kind, kind FROM documents WHERE kind IS NOT NULL;
        INSERT OR IGNORE INTO labels (key, name) SELECT label, spelling FROM old_labels ORDER BY document DESC;
        INSERT INTO document_labels SELECT id, document FROM old_labels JOIN labels ON key = label;
        UPDATE documents SET sender_id = (SELECT id FROM senders WHERE key = sender_key),
            kind_id = (SELECT id FROM kinds WHERE key = kind);

        DROP TABLE old_labels;
        DROP INDEX documents_by_sender;
        ALTER TABLE documents DROP COLUMN sender;
        ALTER TABLE documents DROP COLUMN sender_key;
        ALTER TABLE documents DROP COLUMN kind;
        CREATE INDEX documents_by_sender ON documents (sender_id, id);
        CREATE INDEX documents_by_kind ON documents (kind_id, id);
        CREATE INDEX labels_by_document ON document_labels (document);
    """)


def _rewrite_records(db: Database) -> None:
    ids = [id for (id,) in db.execute("SELECT document FROM document_records")]
    reported = time.monotonic()
    if ids:
        log.warning("upgrading %d documents to format 3", len(ids))
    for done, id in enumerate(ids, 1):
        _rewrite_document(db, id)
        if time.monotonic() - reported > _SECONDS_BETWEEN_REPORTS or done == len(ids):
            log.warning("upgraded %d of %d documents", done, len(ids))
            reported = time.monotonic()


def _rewrite_document(db: Database, id: int) -> None:
    data = from_json(db.execute("SELECT record FROM document_records WHERE document = ?", [id]).fetchone()[0])
    original, sources = data["files"]["original"], []
    for page, wanted in db.execute("SELECT id, wanted FROM pages WHERE document = ? ORDER BY number", [id]).fetchall():
        old = from_json(db.execute("SELECT record FROM page_records WHERE page = ?", [page]).fetchone()[0])
        record = page_record(old, original) | {"wanted": wanted}  # format 1 kept a waiting reread in the queue alone
        sources.append(record["source"])
        db.execute("UPDATE page_records SET record = ? WHERE page = ?", [to_json(record).decode(), page])
    for row, text in db.execute("SELECT rowid, record FROM pages_set_aside WHERE document = ?", [id]).fetchall():
        record = page_record(from_json(text), original)
        db.execute("UPDATE pages_set_aside SET record = ? WHERE rowid = ?", [to_json(record).decode(), row])
    record = document_record(data, sources)
    db.execute("UPDATE document_records SET record = ? WHERE document = ?", [to_json(record).decode(), id])
