-- `marker` tells this workspace's projects from others on a server. `salt` is secret, and makes the pseudonyms.
CREATE TABLE workspace (marker TEXT NOT NULL, salt BLOB NOT NULL);
INSERT INTO workspace VALUES (lower(hex(randomblob(8))), randomblob(32));

-- A server that was set up afresh gives out the same ids again, so a project is known by its id and its age.
CREATE TABLE projects (
    number INTEGER PRIMARY KEY,
    id INTEGER NOT NULL,
    created_at TEXT NOT NULL,
    queue TEXT NOT NULL,
    annotator TEXT NOT NULL,
    language TEXT NOT NULL,
    pulled_up_to TEXT,
    UNIQUE (id, created_at)
);

CREATE TABLE uploads (
    project INTEGER NOT NULL REFERENCES projects,
    sha256 TEXT NOT NULL,
    id INTEGER NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (project, sha256)
) WITHOUT ROWID;

-- What a queue asks about one revision of a subject. `outdated` is set once the subject has changed.
-- `known` is the right answer, where there is one, and `content` a subject that is not in the store.
CREATE TABLE questions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    queue TEXT NOT NULL,
    subject TEXT NOT NULL,
    revision BLOB NOT NULL,
    item INTEGER REFERENCES items ON DELETE CASCADE,
    language TEXT NOT NULL,
    overlap INTEGER NOT NULL,
    known TEXT,
    content BLOB,
    outdated INTEGER NOT NULL DEFAULT false,
    UNIQUE (queue, subject, revision)
);
CREATE INDEX questions_by_item ON questions (item);

-- A question put to one person. `state` is planned, sending, sent, answered, skipped or void.
-- `sent` is the hash of the task's text, `evidence` the ids of the fact-checks in it, and `vote` the one that counts.
CREATE TABLE assignments (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    question INTEGER NOT NULL REFERENCES questions ON DELETE CASCADE,
    annotator TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'planned',
    project INTEGER REFERENCES projects,
    task INTEGER,
    sent BLOB,
    evidence TEXT,
    vote INTEGER
);
CREATE INDEX assignments_by_question ON assignments (question);

-- Every version of every annotation that a pull has seen. `answer` is null for a skip.
CREATE TABLE votes (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    task INTEGER NOT NULL,
    annotation INTEGER NOT NULL,
    author TEXT,
    made_at TEXT NOT NULL,
    seconds REAL,
    answer BLOB,
    set_aside TEXT
);
CREATE INDEX votes_by_assignment ON votes (assignment);

-- Tasks that the next push deletes from the server.
CREATE TABLE withdrawn_tasks (project INTEGER NOT NULL REFERENCES projects, task INTEGER);
CREATE TRIGGER withdraw_purged AFTER DELETE ON assignments WHEN old.project IS NOT NULL
BEGIN
    INSERT INTO withdrawn_tasks VALUES (old.project, old.task);
END;
