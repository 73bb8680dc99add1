-- An edit is forgotten some days after it was made, and with it the conversations that it removed.
ALTER TABLE dataset_edits ADD COLUMN created REAL NOT NULL DEFAULT 0;
UPDATE dataset_edits SET created = CAST(strftime('%s', 'now') AS REAL);
