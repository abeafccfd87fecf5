-- What each import said of its round, so that undoing one takes back what it said.
CREATE TABLE import_rounds (
    import_id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    status VARCHAR,                 -- unfinished or adaptive: its tests allow for repeated looks
    is_whole BOOLEAN NOT NULL       -- the file held every earlier judgment again, so it speaks for those too
);
-- Derived from that table.
ALTER TABLE campaigns ADD COLUMN round_status VARCHAR;
