-- What the `balanced` config matches rows on, for each item that a release would hold.
CREATE TABLE balance (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    topic TEXT,
    length INTEGER NOT NULL,
    day INTEGER,
    has INTEGER NOT NULL,
    matched INTEGER NOT NULL DEFAULT 0
);
