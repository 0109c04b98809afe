from sqlite_utils import Database


def apply(db: Database) -> None:
    db.executescript("""
        CREATE TABLE documents (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            sha256 TEXT NOT NULL,
            state TEXT NOT NULL,
            day TEXT NOT NULL,
            deleted TEXT,
            rank INTEGER NOT NULL DEFAULT 0,
            task TEXT,
            changes INTEGER NOT NULL DEFAULT 0,
            filed INTEGER NOT NULL DEFAULT 0
        ) STRICT;
        CREATE INDEX documents_by_hash ON documents (sha256);
        CREATE INDEX documents_by_state ON documents (state, id) WHERE deleted IS NULL;
        CREATE INDEX documents_in_queue ON documents (rank DESC)
            WHERE state IN ('queued', 'reading') AND deleted IS NULL;
        CREATE INDEX documents_in_trash ON documents (id) WHERE deleted IS NOT NULL;
        CREATE INDEX documents_by_task ON documents (task, id) WHERE task IS NOT NULL;
        CREATE INDEX documents_to_file ON documents (id) WHERE changes > filed;

        -- Records stand apart from the columns that are filtered on, which keeps those tables narrow.
        CREATE TABLE document_records (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            record TEXT NOT NULL
        ) STRICT;

        -- The names that a document's files have or are about to get. It has two during a rename.
        CREATE TABLE stems (
            folded TEXT PRIMARY KEY,
            stem TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE
        ) STRICT;
        CREATE INDEX stems_by_document ON stems (document);

        CREATE TABLE labels (
            label TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            PRIMARY KEY (label, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX labels_by_document ON labels (document);

        CREATE TABLE pages (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            number INTEGER NOT NULL,
            verdict TEXT,
            reason TEXT,
            legible INTEGER NOT NULL DEFAULT 1,
            approved INTEGER NOT NULL DEFAULT 0,
            separator INTEGER NOT NULL DEFAULT 0,
            doubts INTEGER NOT NULL DEFAULT 0,
            gravity INTEGER NOT NULL DEFAULT 0,
            stage TEXT,
            rank INTEGER NOT NULL DEFAULT 0,
            epoch INTEGER NOT NULL DEFAULT 0,
            strikes INTEGER NOT NULL DEFAULT 0,
            UNIQUE (document, number)
        ) STRICT;
        CREATE INDEX pages_in_queue ON pages (stage, rank DESC, number) WHERE stage IS NOT NULL;
        CREATE INDEX pages_pending ON pages (document, stage) WHERE stage IS NOT NULL;
        CREATE INDEX pages_by_verdict ON pages (verdict, document);
        CREATE INDEX pages_in_doubt ON pages (gravity DESC, id DESC, doubts) WHERE doubts > 0;

        CREATE TABLE page_records (
            page INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE,
            plain TEXT NOT NULL,
            trials TEXT,
            record TEXT NOT NULL
        ) STRICT;

        -- Folded text, with a page's id as the rowid.
        CREATE VIRTUAL TABLE search USING fts5 (text, tokenize = 'trigram case_sensitive 1');
        CREATE TRIGGER pages_leave_search AFTER DELETE ON pages BEGIN
            DELETE FROM search WHERE rowid = old.id;
        END;

        CREATE TABLE inbox_files (
            path BLOB PRIMARY KEY,
            size INTEGER NOT NULL,
            modified INTEGER NOT NULL,
            changed INTEGER NOT NULL,
            original TEXT NOT NULL
        ) STRICT;

        CREATE TABLE tombstones (id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL, deleted TEXT NOT NULL) STRICT;
        CREATE INDEX tombstones_by_hash ON tombstones (sha256);

        CREATE TABLE deliveries (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            kind TEXT NOT NULL,
            wanted INTEGER NOT NULL,
            delivered INTEGER NOT NULL,
            PRIMARY KEY (document, kind)
        ) STRICT;
        CREATE INDEX deliveries_due ON deliveries (kind) WHERE wanted > delivered;

        CREATE TABLE flags (name TEXT PRIMARY KEY) STRICT;
    """)
