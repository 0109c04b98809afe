"""Format 4: debts, actions, logins, passwords by owner, periods, meanings, looks and batches.

The records stay as they are, and the daemon fills the tables that follow from them.
"""

from sqlite_utils import Database


def apply(db: Database) -> None:
    _add_debts(db)
    _add_actions(db)
    _give_passwords_owners(db)
    _add_periods_and_meanings(db)
    _add_looks_and_batches(db)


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
        ALTER TABLE documents ADD COLUMN is_behind INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_behind ON documents (due IS NULL, id) WHERE is_behind;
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
        CREATE INDEX pages_to_judge ON pages (document, number) WHERE NOT is_judged;

        ALTER TABLE documents ADD COLUMN is_fed INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_fed ON documents (received) WHERE is_fed;
        ALTER TABLE documents ADD COLUMN is_scan_poor INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX poor_scans ON documents (id) WHERE is_scan_poor;
        -- It was safe to shred until it was judged again, and the owner has yet to take note.
        ALTER TABLE documents ADD COLUMN is_rejudged INTEGER NOT NULL DEFAULT 0;
        CREATE INDEX documents_rejudged ON documents (id) WHERE is_rejudged;
    """)
