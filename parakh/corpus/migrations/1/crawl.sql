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

-- The first item of each story that an import or an API named. Later ones are linked to it.
CREATE TABLE stories (name TEXT PRIMARY KEY, item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE) WITHOUT ROWID;
CREATE INDEX stories_by_item ON stories (item);
