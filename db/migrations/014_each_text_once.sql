-- Why nobody is asked about an item, or NULL if it is shown: its text is `shared` with the item `same_as`, its
-- judgments are `carried` over from an earlier round, or it is one side of a `tie` between equal texts.
ALTER TABLE items ADD COLUMN unasked VARCHAR;
ALTER TABLE items ADD COLUMN same_as BIGINT;

-- The earlier round that this one was made like.
ALTER TABLE campaigns ADD COLUMN follows BIGINT;

-- The answers of carried items and of ties. They have measures like any other, under this campaign's own weights.
CREATE TABLE unasked_answers (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    assignment_id BIGINT NOT NULL,  -- for a tie, a number that its sides share
    item_id BIGINT NOT NULL,
    evaluator_id BIGINT,            -- this round's, if the person takes part in it. NULL for a tie
    original_id BIGINT NOT NULL,    -- the row of `answers` that was carried over. A tie is its own original
    author_id BIGINT,               -- that row's evaluator, whose exclusion reaches every later round
    origin VARCHAR NOT NULL,
    answer JSON NOT NULL,
    submitted_at TIMESTAMP
);

-- Stored campaigns were planned with every model's output apart, and go on that way.
UPDATE campaigns SET settings = json_merge_patch(settings, '{"merge_identical": false}');
