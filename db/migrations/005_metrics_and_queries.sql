-- sacreBLEU's sufficient statistics for one output. The key is a hash of the texts themselves, so a changed
-- output or reference can never find its old row. Derived: any row may be deleted.
CREATE TABLE metric_counts (
    scorer VARCHAR NOT NULL,        -- the metric, its settings and sacreBLEU's version
    texts UHUGEINT NOT NULL,        -- MD5 of the output and its references
    counts DOUBLE[] NOT NULL
);

CREATE TABLE saved_queries (
    name VARCHAR PRIMARY KEY,
    query VARCHAR NOT NULL
);

-- For imported metrics whose name does not tell which way is better.
CREATE TABLE metric_directions (
    metric VARCHAR PRIMARY KEY,
    higher_is_better BOOLEAN NOT NULL
);
