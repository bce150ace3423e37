-- The columns after `id` repeat what the layers say, so that counting items reads no text.
CREATE TABLE items (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    language TEXT,
    reason TEXT,
    rating TEXT,
    verdict TEXT,
    label TEXT,
    label_basis TEXT,
    given_split TEXT,
    split TEXT
);

-- A change replaces the row, so `revision` orders all changes. `brief` is the part of `value` that `items` repeats.
CREATE TABLE findings (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    layer TEXT NOT NULL,
    at INTEGER NOT NULL DEFAULT (strftime('%s')),
    key BLOB,
    error TEXT,
    brief BLOB,
    value BLOB NOT NULL,
    UNIQUE (item, layer)
);
CREATE INDEX findings_by_layer ON findings (layer);
CREATE INDEX failures ON findings (layer) WHERE error IS NOT NULL;

CREATE TABLE watermarks (step TEXT PRIMARY KEY, fingerprint BLOB NOT NULL, revision INTEGER NOT NULL);

CREATE TABLE events (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    at INTEGER NOT NULL DEFAULT (strftime('%s')),
    event TEXT NOT NULL,
    detail BLOB NOT NULL
);
CREATE INDEX events_by_item ON events (item);

CREATE TABLE purged (id TEXT PRIMARY KEY, at INTEGER NOT NULL DEFAULT (strftime('%s'))) WITHOUT ROWID;

CREATE TABLE links (
    earlier INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    later INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    PRIMARY KEY (earlier, later, kind)
) WITHOUT ROWID;
CREATE INDEX links_by_later ON links (later);

-- What a whole-corpus step keeps of each item in order to compare it with later ones.
CREATE TABLE sketches (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    name TEXT NOT NULL,
    value BLOB NOT NULL,
    PRIMARY KEY (item, name)
);

CREATE TABLE split_ledger (item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE, split TEXT NOT NULL);

CREATE TABLE pictures (original TEXT PRIMARY KEY, version INTEGER NOT NULL, findings BLOB NOT NULL);
