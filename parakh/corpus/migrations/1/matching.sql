-- What the `evidence` step keeps of each item. A `target` is a fact-check that can be found; `fresh` says that older
-- items have not met it yet. `floor` is the score that gets a match into the item's list, or NULL if that list is due.
CREATE TABLE evidence_index (
    item INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE,
    target INTEGER NOT NULL,
    fresh INTEGER NOT NULL,
    floor REAL,
    signature BLOB NOT NULL,
    citation BLOB NOT NULL,
    vector_key BLOB NOT NULL,
    appearance_of TEXT,
    language TEXT NOT NULL,
    page TEXT NOT NULL,
    photos BLOB NOT NULL,
    terms BLOB NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX evidence_due ON evidence_index (item) WHERE floor IS NULL;
CREATE INDEX evidence_targets ON evidence_index (item) WHERE target;

CREATE TABLE citations (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    cited INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    firm INTEGER NOT NULL,
    PRIMARY KEY (item, cited)
) WITHOUT ROWID;
CREATE INDEX citations_by_cited ON citations (cited);

-- Evidence quotes its claims, and the words of a purged claim must go at once, not at the next run of the step.
CREATE TRIGGER unquote_purged BEFORE DELETE ON items BEGIN
    UPDATE evidence_index SET floor = NULL WHERE item IN (SELECT item FROM citations WHERE cited = old.number);
    REPLACE INTO findings (item, layer, value)
    SELECT item, layer, CAST(json_object('evidence', (
        SELECT json_group_array(json(quoted.value)) FROM json_each(CAST(findings.value AS TEXT), '$.evidence') AS quoted
        WHERE json_extract(quoted.value, '$.id') != old.id
    )) AS BLOB)
    FROM findings WHERE +layer = 'evidence' AND item IN (SELECT item FROM citations WHERE cited = old.number);
END;

-- What reverse search keeps of each photo that an item shows, and which items show one photo.
CREATE TABLE photo_index (
    item INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    fresh INTEGER NOT NULL,
    landmarks BLOB NOT NULL,
    thumbnail BLOB NOT NULL,
    UNIQUE (item, sha256)
);

CREATE TABLE photo_matches (
    item INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    other INTEGER NOT NULL,
    other_sha256 TEXT NOT NULL,
    PRIMARY KEY (item, sha256, other, other_sha256),
    FOREIGN KEY (item, sha256) REFERENCES photo_index (item, sha256) ON DELETE CASCADE,
    FOREIGN KEY (other, other_sha256) REFERENCES photo_index (item, sha256) ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX photo_matches_by_other ON photo_matches (other, other_sha256);

-- Findings name the earlier uses of a photo. The next run of the step writes them again, without the purged item.
CREATE TRIGGER unlist_purged_use BEFORE DELETE ON items BEGIN
    UPDATE findings SET value = CAST(json_remove(CAST(value AS TEXT), '$.picture_findings') AS BLOB)
    WHERE item IN (SELECT item FROM photo_matches WHERE other = old.number) AND +layer = 'enrich'
        AND instr(CAST(value AS TEXT), old.id);
END;

-- Items whose earlier uses have to be listed again.
CREATE TABLE photo_uses_due (item INTEGER PRIMARY KEY);
CREATE TRIGGER photo_match_gone AFTER DELETE ON photo_matches BEGIN
    INSERT INTO photo_uses_due SELECT old.item WHERE old.item NOT IN photo_uses_due;
END;
