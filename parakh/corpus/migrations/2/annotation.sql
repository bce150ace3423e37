-- An adaptive question needs only two votes, if they agree with each other and with `prior_label`.
ALTER TABLE questions ADD COLUMN adaptive INTEGER NOT NULL DEFAULT false;
ALTER TABLE questions ADD COLUMN prior_label TEXT;

-- The next push takes such a task back and asks again. Those that are open now may name their source.
ALTER TABLE assignments ADD COLUMN resend INTEGER NOT NULL DEFAULT false;
UPDATE assignments SET resend = true WHERE state IN ('sending', 'sent');
CREATE INDEX assignments_by_project ON assignments (project, task);

-- A withdrawn upload is deleted from the server at the next contact.
ALTER TABLE uploads ADD COLUMN withdrawn INTEGER NOT NULL DEFAULT false;

-- Those who had an account at the last contact with the server, and those who have left the team.
CREATE TABLE members (email TEXT PRIMARY KEY, has_left INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO members SELECT DISTINCT annotator, false FROM assignments;
DROP TRIGGER withdraw_purged;
