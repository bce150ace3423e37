-- What a step can work out again now lies in tables that the step itself declares, and a purge asks each step.
DROP TRIGGER unquote_purged;
DROP TRIGGER unlist_purged_use;
DROP TRIGGER photo_match_gone;
DROP TABLE photo_uses_due;
DROP TABLE photo_matches;
DROP TABLE photo_index;
DROP TABLE evidence_index;
DROP TABLE citations;
DROP TABLE sketches;
DROP TABLE balance;

CREATE TABLE added_steps (name TEXT PRIMARY KEY, declaration BLOB NOT NULL);

-- A hash of each purged text, so that it cannot come back under another id.
CREATE TABLE purged_texts (hash BLOB PRIMARY KEY) WITHOUT ROWID;

-- An item's place in line, where that is not its number. A crawl stores its sources' pages as they happen to arrive.
CREATE TABLE turns (item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE, turn INTEGER NOT NULL);

-- Each picture file as it was when it last matched its hash.
CREATE TABLE picture_files (sha256 TEXT PRIMARY KEY, size INTEGER NOT NULL, modified INTEGER NOT NULL) WITHOUT ROWID;

-- A split that was given before meaning was compared, and has not been released, may still follow its story.
ALTER TABLE split_ledger ADD COLUMN provisional INTEGER NOT NULL DEFAULT false;

CREATE INDEX links_by_kind ON links (kind);
