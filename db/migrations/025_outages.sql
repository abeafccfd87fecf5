-- One row: when a server was last known to be at work. Leases do not run between this and its next beat.
CREATE TABLE heartbeat (beat_at TIMESTAMP);
INSERT INTO heartbeat VALUES (NULL);

-- Committed changes whose work has still to be withdrawn and dealt. NULL segments stand for all of them.
CREATE TABLE backlog (id UUID DEFAULT uuid(), campaign_id BIGINT NOT NULL, segments BIGINT[], rebalance BOOLEAN NOT NULL);

-- One row: the key of the tickets that go out with tasks.
CREATE TABLE ticket_key AS SELECT uuid()::VARCHAR AS secret;

-- A key with no token belongs to a worker who joined after the backup that this database was restored from.
ALTER TABLE crowd_keys ALTER token DROP NOT NULL;
