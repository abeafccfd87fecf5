-- There are no foreign keys: DuckDB's block later changes to a parent table. Times are UTC.

-- One sequence for every table, so that an id is never reused after a deletion.
CREATE SEQUENCE ids;

CREATE TABLE imports (
    id BIGINT PRIMARY KEY,
    name VARCHAR NOT NULL,
    sha256 VARCHAR NOT NULL,
    imported_at TIMESTAMP NOT NULL
);

CREATE TABLE datasets (
    id BIGINT PRIMARY KEY,
    name VARCHAR NOT NULL UNIQUE,
    language VARCHAR NOT NULL,
    import_id BIGINT
);

CREATE TABLE segments (
    id BIGINT NOT NULL,             -- ascending in the file's order
    dataset_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    document VARCHAR,
    source VARCHAR,
    layout JSON,                    -- structured input: cells as ranges of `source`
    refs VARCHAR[] NOT NULL,
    translator VARCHAR,
    import_id BIGINT
);

CREATE TABLE model_outputs (
    segment_id BIGINT NOT NULL,
    model VARCHAR NOT NULL,
    text VARCHAR,                   -- NULL where judgments came without their texts
    import_id BIGINT
);

CREATE TABLE campaigns (
    id BIGINT PRIMARY KEY,
    name VARCHAR NOT NULL UNIQUE,
    protocol VARCHAR NOT NULL,
    preset VARCHAR NOT NULL,
    settings JSON NOT NULL,
    state VARCHAR NOT NULL,         -- open, paused, closed or archived
    created_at TIMESTAMP NOT NULL,
    import_id BIGINT
);

CREATE TABLE campaign_datasets (
    campaign_id BIGINT NOT NULL,
    dataset_id BIGINT NOT NULL
);

CREATE TABLE evaluators (
    id BIGINT PRIMARY KEY,
    campaign_id BIGINT NOT NULL,
    name VARCHAR NOT NULL,
    status VARCHAR NOT NULL DEFAULT 'active',  -- active, candidate, left, tester, or key (makes the answer key)
    joined BOOLEAN NOT NULL DEFAULT false,     -- came through the open link
    import_id BIGINT,
    -- In a pool, having no open task proves nothing: a drop-out's go to others. This one asked and was given none.
    reached_end BOOLEAN DEFAULT false
);

CREATE TABLE tasks (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    kind VARCHAR NOT NULL,          -- judge, break or feedback
    import_id BIGINT
);

CREATE TABLE items (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    task_id BIGINT NOT NULL,
    dataset_id BIGINT NOT NULL,
    segment_id BIGINT,              -- NULL for a calibration pair written for the campaign
    model VARCHAR,                  -- NULL for no hint, or translating from scratch
    purpose VARCHAR NOT NULL,       -- test, practice, calibration, control or qualification
    control VARCHAR,                -- repeat, damaged or reference
    texts JSON,                     -- source, reference or output, where not the dataset's
    setup JSON,                     -- the protocol's own: gaps, suggested spans
    expected JSON,                  -- a key, never sent before the item is answered
    import_id BIGINT
);

CREATE TABLE assignments (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    task_id BIGINT NOT NULL,
    evaluator_id BIGINT NOT NULL,
    position INTEGER NOT NULL,      -- from 1, in the evaluator's order
    item_ids BIGINT[] NOT NULL,     -- in the order shown
    state VARCHAR NOT NULL,         -- open, done, abandoned or withdrawn
    revisions INTEGER NOT NULL DEFAULT 0,  -- submissions so far, late ones too
    leased_until TIMESTAMP,         -- in a pool: when another evaluator may take it
    import_id BIGINT
);

-- Append-only: what one press of Submit sent. Imported judgments have none.
CREATE TABLE submissions (
    id VARCHAR PRIMARY KEY,         -- made by the browser, so that a retry is harmless
    campaign_id BIGINT NOT NULL,
    assignment_id BIGINT NOT NULL,
    evaluator_id BIGINT NOT NULL,
    revision INTEGER NOT NULL,
    abandoned BOOLEAN NOT NULL,
    note VARCHAR,                   -- feedback, or why the task was abandoned
    late VARCHAR,                   -- why it is kept but does not count
    seconds DOUBLE,                 -- active time on the screen
    submitted_at TIMESTAMP NOT NULL
);

-- Append-only but for `latest`: one evaluator's answer for one item, in every revision.
CREATE TABLE answers (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    assignment_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    evaluator_id BIGINT NOT NULL,
    submission_id VARCHAR,
    revision INTEGER NOT NULL,
    latest BOOLEAN NOT NULL,
    origin VARCHAR NOT NULL,        -- collected, imported or simulated
    answer JSON NOT NULL,
    seconds DOUBLE,                 -- the item's share of the screen's time
    submitted_at TIMESTAMP,
    import_id BIGINT
);

-- Derived from answers by the protocol's `score`, and rebuilt when the settings change.
CREATE TABLE measures (
    campaign_id BIGINT NOT NULL,
    answer_id BIGINT NOT NULL,
    measure VARCHAR NOT NULL,
    numerator DOUBLE NOT NULL,
    denominator DOUBLE NOT NULL,
    kind VARCHAR,                   -- the view that lists this row: error, rating, gap or edit
    error_type VARCHAR,
    severity VARCHAR,
    detail JSON
);

-- Exactly one of the three targets is set. Lifting an exclusion keeps its row.
CREATE TABLE exclusions (
    id BIGINT PRIMARY KEY,
    campaign_id BIGINT NOT NULL,
    evaluator_id BIGINT,
    segment_id BIGINT,
    item_id BIGINT,
    reason VARCHAR NOT NULL,
    excluded_at TIMESTAMP NOT NULL,
    lifted_at TIMESTAMP
);

-- Disagreements that a manager has looked at and chosen to keep.
CREATE TABLE kept_items (
    campaign_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    kept_at TIMESTAMP NOT NULL
);
