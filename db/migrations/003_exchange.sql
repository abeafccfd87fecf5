ALTER TABLE imports ADD COLUMN format VARCHAR;
ALTER TABLE imports ADD COLUMN target VARCHAR;      -- the dataset or campaign that was named
ALTER TABLE imports ADD COLUMN added VARCHAR;       -- in words: "12 segments, 24 outputs"

-- The file's own name for the dataset, by which a later file finds it again.
ALTER TABLE datasets ADD COLUMN part VARCHAR;

-- Texts that an import supplied for rows that were already there, so that undoing it can take them back.
CREATE TABLE import_fills (
    import_id BIGINT NOT NULL,
    dataset_id BIGINT,
    segment_id BIGINT,
    model VARCHAR,
    field VARCHAR NOT NULL          -- a dataset's `language`, a column of `segments`, or an output's `text`
);

-- Per-segment scores computed elsewhere, such as COMET's.
CREATE TABLE outside_scores (
    segment_id BIGINT NOT NULL,
    model VARCHAR NOT NULL,
    metric VARCHAR NOT NULL,
    score DOUBLE NOT NULL,
    import_id BIGINT
);
