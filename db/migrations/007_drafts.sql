-- Unfinished answers, so that they outlive a browser's storage and follow their author to another device.
-- They are unchecked, and no report reads them. Submitting the task deletes its row.
CREATE TABLE drafts (
    campaign_id BIGINT NOT NULL,
    evaluator_id BIGINT NOT NULL,
    assignment_id BIGINT NOT NULL,
    shown JSON NOT NULL,            -- a digest of each text that the draft is about
    draft JSON NOT NULL
);
