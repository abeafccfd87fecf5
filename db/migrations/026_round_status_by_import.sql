-- What each import said of its round, so that undoing one takes back what it said. campaigns.round_status is derived.
CREATE TABLE import_rounds (
    import_id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    status VARCHAR,                 -- unfinished or adaptive
    is_whole BOOLEAN NOT NULL       -- the file held every earlier judgment again, so it speaks for those too
);
INSERT INTO import_rounds
SELECT import_id, id, round_status, true FROM campaigns WHERE round_status IS NOT NULL
UNION ALL SELECT completed_by, id, NULL, true FROM campaigns WHERE completed_by IS NOT NULL;
ALTER TABLE campaigns DROP completed_by;
UPDATE campaigns SET round_status = NULL WHERE id IN (SELECT campaign_id FROM import_rounds WHERE status IS NULL);
