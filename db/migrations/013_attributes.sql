-- What a file says about a segment beyond its texts, such as its domain or client. One value for each name.
CREATE TABLE segment_attributes (
    segment_id BIGINT NOT NULL,
    attribute VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    import_id BIGINT
);

-- The same for an evaluator, such as their organisation.
CREATE TABLE evaluator_attributes (
    evaluator_id BIGINT NOT NULL,
    attribute VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    import_id BIGINT
);

-- Which way the score is better, where its file's format says so. NULL leaves it to the metric's name.
ALTER TABLE outside_scores ADD COLUMN higher_is_better BOOLEAN;

-- For references: how many the segment had before the import added its own. NULL is none.
ALTER TABLE import_fills ADD COLUMN kept INTEGER;
