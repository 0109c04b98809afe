"""Format 4: debts, actions, logins, passwords by owner, periods, meanings, looks, batches and one queue.

The records stay as they are. What they lack is queued as work, and the daemon fills the tables that follow from them.
"""

from sqlite_utils import Database


def apply(db: Database) -> None:
    _add_debts(db)
    _add_actions(db)
    _give_passwords_owners(db)
    _add_periods_and_meanings(db)
    _add_looks_and_batches(db)
    _add_own_fields(db)
    _make_one_queue(db)
    _drop_the_earlier_queues(db)


def _add_debts(db: Database) -> None:
    db.executescript("""
        -- How each document stands in its debt. The signature sums up what that was worked out from.
        CREATE TABLE debts (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            signature TEXT NOT NULL,
            standing TEXT NOT NULL
        ) STRICT;
        -- The keys by which the papers of a debt find each other, and the ties that were found by them.
        CREATE TABLE debt_keys (
            key TEXT NOT NULL,
            is_sought INTEGER NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            PRIMARY KEY (key, is_sought, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX debt_keys_by_document ON debt_keys (document);
        CREATE TABLE debt_ties (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            other INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            shares_a_debt INTEGER NOT NULL,
            PRIMARY KEY (document, other)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX debt_ties_by_other ON debt_ties (other);
        -- The papers in whose place a document is due.
        CREATE TABLE debt_replacements (
            replaced INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            PRIMARY KEY (replaced, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX debt_replacements_by_document ON debt_replacements (document);
        -- The instalments of a bill after its first.
        CREATE TABLE instalments (
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            day TEXT NOT NULL,
            PRIMARY KEY (day, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX instalments_by_document ON instalments (document);

        DROP INDEX reminders;
        ALTER TABLE documents DROP COLUMN reminds_of;
        CREATE INDEX duplicates ON documents (duplicate_of) WHERE duplicate_of IS NOT NULL;
        -- What is left to pay, and what counts in the sum of a list.
        ALTER TABLE documents ADD COLUMN due_cents INTEGER;
        ALTER TABLE documents ADD COLUMN spent_cents INTEGER;
        -- The account to pay into, unless that is in question.
        ALTER TABLE documents ADD COLUMN account TEXT;
        CREATE INDEX accounts_by_sender ON documents (sender_id, id) WHERE account IS NOT NULL;
    """)


def _add_actions(db: Database) -> None:
    db.executescript("""
        CREATE TABLE actions (id INTEGER PRIMARY KEY, record TEXT NOT NULL) STRICT;
        -- The documents whose history has a step of an action.
        CREATE TABLE steps (
            action INTEGER NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            PRIMARY KEY (action, document)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX steps_by_document ON steps (document);

        CREATE TABLE logins (digest TEXT PRIMARY KEY, user TEXT, proof TEXT, ends REAL NOT NULL) STRICT;
        CREATE INDEX settings_by_kind ON settings (kind);
        INSERT INTO flags SELECT 'unexamined containers' WHERE EXISTS (SELECT 1 FROM documents);
    """)


def _give_passwords_owners(db: Database) -> None:
    """Nothing says whose a stored password is. So with accounts, each stays only for the files that are here."""
    db.executescript("""
        ALTER TABLE passwords RENAME TO old_passwords;
        CREATE TABLE passwords (
            owner TEXT NOT NULL, sha256 TEXT NOT NULL, password TEXT NOT NULL, PRIMARY KEY (owner, sha256, password)
        ) STRICT;
        INSERT INTO passwords SELECT '', '', password FROM old_passwords
            WHERE NOT EXISTS (SELECT 1 FROM settings WHERE kind = 'Account');
        INSERT OR IGNORE INTO passwords SELECT coalesce(owner, ''), sha256, password
            FROM old_passwords, originals JOIN documents ON id = document
            WHERE name GLOB '*.pdf' AND (owner IS NOT NULL OR EXISTS (SELECT 1 FROM settings WHERE kind = 'Account'));
        DROP TABLE old_passwords;
    """)


def _add_periods_and_meanings(db: Database) -> None:
    db.executescript("""
        ALTER TABLE documents ADD COLUMN period_start TEXT;
        ALTER TABLE documents ADD COLUMN period_end TEXT;
        -- The last day of a policy or a contract.
        ALTER TABLE documents ADD COLUMN ends TEXT;
        CREATE INDEX documents_by_end ON documents (ends) WHERE ends IS NOT NULL;
        -- When the owner last set the kind or the title.
        ALTER TABLE source_keys ADD COLUMN named TEXT;
        CREATE TABLE meanings (
            document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
            signs BLOB NOT NULL,
            length REAL NOT NULL,
            meaning BLOB NOT NULL
        ) STRICT;
    """)


def _add_looks_and_batches(db: Database) -> None:
    db.executescript("""
        ALTER TABLE pages ADD COLUMN needs_a_look INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE pages ADD COLUMN is_damaged INTEGER NOT NULL DEFAULT 0;
        -- Every scan is judged again.
        ALTER TABLE pages ADD COLUMN is_judged INTEGER NOT NULL DEFAULT 0;
        UPDATE pages SET is_judged = 1 WHERE medium = 'digital';
        -- The checks of a page are now a part of its first step.
        UPDATE pages SET stage = 'quick' WHERE stage = 'layout' AND NOT audited;
        DROP INDEX pages_to_judge;

        ALTER TABLE documents ADD COLUMN is_fed INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_fed ON documents (received) WHERE is_fed;
        ALTER TABLE documents ADD COLUMN is_scan_poor INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX poor_scans ON documents (id) WHERE is_scan_poor;
        -- It was safe to shred until it was judged again, and the owner has yet to take note.
        ALTER TABLE documents ADD COLUMN is_rejudged INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_rejudged ON documents (id) WHERE is_rejudged;
    """)


def _add_own_fields(db: Database) -> None:
    db.conn.create_function("casefold", 1, str.casefold)
    db.executescript("""
        CREATE TABLE own_fields (
            key TEXT NOT NULL,
            document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
            name TEXT NOT NULL,
            PRIMARY KEY (key, document, name)
        ) STRICT, WITHOUT ROWID;
        CREATE INDEX own_fields_by_document ON own_fields (document);
        INSERT OR IGNORE INTO own_fields SELECT casefold(substr(key, 8)), document, substr(key, 8)
            FROM document_records, json_each(record, '$.owner.details') WHERE key GLOB 'custom:*' AND value != '';
    """)


def _make_one_queue(db: Database) -> None:
    """Queue what was waiting, and what each finished document lacks, as `plan` would."""
    db.executescript("""
        -- `number` is that of the page, or 0. A notice has no document, and has its `message`.
        CREATE TABLE work (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            kind TEXT NOT NULL,
            document INTEGER REFERENCES documents ON DELETE CASCADE,
            page INTEGER REFERENCES pages ON DELETE CASCADE,
            number INTEGER NOT NULL DEFAULT 0,
            rank INTEGER NOT NULL DEFAULT 0,
            is_ready INTEGER NOT NULL DEFAULT 0,
            turn INTEGER NOT NULL DEFAULT 0,
            fault_points INTEGER NOT NULL DEFAULT 0,
            failure TEXT,
            message TEXT,
            UNIQUE (document, kind, number)
        ) STRICT;
        CREATE INDEX work_to_take ON work (kind, rank DESC, number) WHERE is_ready AND failure IS NULL;
        CREATE INDEX work_by_kind ON work (kind, failure, document);
        CREATE INDEX work_by_page ON work (page) WHERE page IS NOT NULL;
        CREATE INDEX failed_work ON work (id) WHERE failure IS NOT NULL;
        CREATE INDEX pages_without_the_model ON pages (document, wanted) WHERE reason = 'no_model';

        INSERT INTO work (kind, document, page, number, rank, fault_points)
            SELECT stage, document, id, number, rank, fault_points FROM pages WHERE stage != 'later';
        INSERT INTO work (kind, document, rank)
            SELECT task, id, iif(abs(rank) >= 1 << 40, rank, -id) FROM documents WHERE task IS NOT NULL;
        INSERT INTO work (kind, document, rank) SELECT 'file', id, id FROM documents WHERE changes > filed;
        INSERT INTO work (kind, document, rank) SELECT 'fields', id, id FROM documents
            WHERE word_changes > fields_found AND (changes > filed OR state IN ('queued', 'reading'));

        CREATE TEMP VIEW finished AS SELECT id, due FROM documents WHERE state = 'done' AND deleted IS NULL;
        INSERT INTO work (kind, document, rank)
            SELECT 'compare', id, -id FROM documents WHERE to_compare AND state != 'failed' AND deleted IS NULL;
        INSERT INTO work (kind, document, rank)
            SELECT kind, id, -id FROM deliveries JOIN finished ON id = document WHERE wanted > delivered;
        INSERT INTO work (kind, document, rank) SELECT 'update', id, iif(due IS NULL, 0, 1 << 40) - id FROM finished;
        INSERT INTO work (kind, document, page, number, rank)
            SELECT 'judge', document, pages.id, number, document FROM pages JOIN finished ON finished.id = document
            WHERE NOT is_judged AND error IS NULL;
        DROP VIEW finished;

        UPDATE work SET is_ready = NOT EXISTS (
            SELECT 1 FROM work earlier WHERE earlier.document = work.document AND (
                (work.kind = 'layout' AND earlier.kind = 'quick')
                OR (work.kind IN ('fields', 'file') AND earlier.kind = 'split')
                OR (work.kind = 'file' AND earlier.kind = 'fields')
                OR (work.kind IN ('copy', 'command') AND earlier.kind = 'file')
                OR (work.kind = 'compare' AND earlier.kind NOT IN ('compare', 'judge', 'update', 'copy', 'command'))));
        UPDATE work SET is_ready = 0
            WHERE kind = 'fields' AND document NOT IN (SELECT document FROM work WHERE kind = 'file');

        INSERT OR IGNORE INTO work (kind, document, failure)
            SELECT iif(json_extract(record, '$.progress.page_count') > 0, 'read', 'open'), id,
                coalesce(json_extract(record, '$.status.error'), 'failed')
            FROM documents JOIN document_records ON document = id WHERE state = 'failed' AND deleted IS NULL;
        INSERT OR IGNORE INTO work (kind, document, page, number, failure)
            SELECT 'quick', document, p.id, number, error FROM pages p JOIN documents d ON d.id = document
            WHERE error IS NOT NULL AND stage IS NULL AND state != 'failed' AND deleted IS NULL;
    """)


def _drop_the_earlier_queues(db: Database) -> None:
    db.executescript("""
        DROP INDEX pages_in_queue;
        DROP INDEX pages_pending;
        ALTER TABLE pages DROP COLUMN stage;
        ALTER TABLE pages DROP COLUMN rank;
        ALTER TABLE pages DROP COLUMN epoch;
        ALTER TABLE pages DROP COLUMN fault_points;
        DROP INDEX documents_by_task;
        DROP INDEX documents_by_urgent_task;
        DROP INDEX documents_to_file;
        DROP INDEX documents_to_compare;
        ALTER TABLE documents DROP COLUMN task;
        ALTER TABLE documents DROP COLUMN changes;
        ALTER TABLE documents DROP COLUMN filed;
        ALTER TABLE documents DROP COLUMN word_changes;
        ALTER TABLE documents DROP COLUMN fields_found;
        ALTER TABLE documents DROP COLUMN to_compare;

        -- The file in `copy_to`, its hash, and a sum of its pages. Of an earlier copy, the first two can be told.
        ALTER TABLE deliveries ADD COLUMN name TEXT;
        ALTER TABLE deliveries ADD COLUMN sha256 TEXT;
        ALTER TABLE deliveries ADD COLUMN contents TEXT;
        UPDATE deliveries SET (name, sha256) = (
            SELECT json_extract(record, '$.filed.files.pdf'), json_extract(record, '$.filed.checksums.pdf')
            FROM document_records r WHERE r.document = deliveries.document
        ) WHERE kind = 'copy' AND delivered = wanted;
        -- This takes the folders off the path.
        UPDATE deliveries SET name = substr(name, length(rtrim(name, replace(name, '/', ''))) + 1);
        DROP INDEX deliveries_due;
        ALTER TABLE deliveries DROP COLUMN wanted;
    """)
