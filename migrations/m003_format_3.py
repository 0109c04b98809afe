"""Format 3."""

from sqlite_utils import Database


def apply(db: Database) -> None:
    db.executescript("""
        -- A document's fields are found again while its words have changed more often than that was done.
        ALTER TABLE documents ADD COLUMN word_changes INTEGER NOT NULL DEFAULT 0;
        ALTER TABLE documents ADD COLUMN fields_found INTEGER NOT NULL DEFAULT 0;
        UPDATE documents SET word_changes = 1 WHERE changes > filed OR state != 'done';

        UPDATE source_keys SET taught = (
            SELECT coalesce(max(json_extract(step.value, '$.time')), '')
            FROM document_records r, json_each(record, '$.history') step
            WHERE r.document = source_keys.document AND json_type(step.value, '$.fields.sender') IS NOT NULL
        ) WHERE taught IS NOT NULL;
    """)
