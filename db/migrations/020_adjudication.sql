-- A lead's answer for one output. It counts in place of the evaluators' answers, which stay as they are.
CREATE TABLE adjudications (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,          -- under which the output's answers are stored
    evaluator_ids BIGINT[] NOT NULL,  -- whose answers the lead saw
    answer JSON NOT NULL,
    adjudicated_at TIMESTAMP,
    import_id BIGINT
);

-- What became of each error or score of each evaluator, and why. An error that the lead added has no evaluator.
CREATE TABLE adjudication_decisions (
    adjudication_id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    item_id BIGINT NOT NULL,
    number INTEGER NOT NULL,          -- shared by the evaluators who gave the same error or score
    evaluator_id BIGINT,
    action VARCHAR NOT NULL,          -- accept, reject, change or add
    given JSON,                       -- an error, or a question with its score
    result JSON,
    reason VARCHAR NOT NULL,
    import_id BIGINT
);

-- Derived, as `measures` is: once for each campaign in which the adjudication counts, under that campaign's weights.
CREATE TABLE adjudication_measures (
    campaign_id BIGINT NOT NULL,
    adjudication_id BIGINT NOT NULL,
    measure VARCHAR NOT NULL,
    numerator DOUBLE NOT NULL,
    denominator DOUBLE NOT NULL,
    kind VARCHAR,
    error_type VARCHAR,
    severity VARCHAR,
    detail JSON
);
