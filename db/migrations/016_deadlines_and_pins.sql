-- The last day for a round's work, in UTC. It is no setting, since a later round must not inherit it.
ALTER TABLE campaigns ADD COLUMN deadline DATE;

-- The saved queries that the dashboard shows.
CREATE TABLE pinned_queries (
    name VARCHAR PRIMARY KEY,
    look JSON NOT NULL,             -- a table, or a chart's kind and columns
    pinned_at TIMESTAMP NOT NULL
);
