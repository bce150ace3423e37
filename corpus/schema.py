"""The store's tables. A released migration is never edited: a change is one more entry."""

MIGRATIONS = (
    """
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

    -- `published` says that `listed_date` is a date of publication, not of a change. `seen` is what came back:
    -- the hash of a page or picture, or the ids in a feed.
    CREATE TABLE fetches (
        source TEXT NOT NULL,
        url TEXT NOT NULL,
        role TEXT NOT NULL,
        outcome TEXT NOT NULL,
        detail TEXT,
        attempts INTEGER NOT NULL DEFAULT 0,
        listed_date TEXT,
        published INTEGER NOT NULL DEFAULT 0,
        seen TEXT,
        first_at REAL,
        last_at REAL,
        PRIMARY KEY (source, role, url)
    ) WITHOUT ROWID;
    CREATE INDEX fetches_by_outcome ON fetches (outcome, source, role);

    CREATE TABLE pauses (origin TEXT PRIMARY KEY, until REAL NOT NULL);

    -- Bytes past `length` were written by a command that died before it committed them.
    CREATE TABLE warc_files (name TEXT PRIMARY KEY, length INTEGER NOT NULL);
    """,
)
