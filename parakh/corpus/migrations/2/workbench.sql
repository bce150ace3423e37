-- How many items have each combination of the columns of `items`, so that counting them reads none.
CREATE TABLE tallies (
    combination TEXT PRIMARY KEY,
    source, kind, language, reason, rating, verdict, label, label_basis, given_split, split,
    items INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX empty_tallies ON tallies (items) WHERE items = 0;
INSERT INTO tallies
SELECT json_array(source, kind, language, reason, rating, verdict, label, label_basis, given_split, split),
    source, kind, language, reason, rating, verdict, label, label_basis, given_split, split, count(*)
FROM items GROUP BY 1;

-- The overrides that were made together, and what they did to the `override` layer of each item.
CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    at TEXT NOT NULL,
    author TEXT NOT NULL,
    reason TEXT NOT NULL,
    summary TEXT NOT NULL,
    undone_at TEXT,
    undone_by TEXT
);
CREATE TABLE patches (
    batch TEXT NOT NULL REFERENCES batches,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    before BLOB NOT NULL,
    patch BLOB NOT NULL,
    UNIQUE (batch, item)
);
CREATE INDEX patches_by_item ON patches (item);

-- A reason may quote its item, so it goes when the last item of its batch is purged.
CREATE TRIGGER forget_emptied_batch AFTER DELETE ON patches BEGIN
    DELETE FROM batches WHERE id = old.batch AND NOT EXISTS (SELECT 1 FROM patches WHERE batch = old.batch);
END;
