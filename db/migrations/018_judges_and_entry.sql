-- A model that has been asked to judge a campaign. Its labels are an import, in a campaign of their own.
CREATE TABLE judges (
    campaign_id BIGINT NOT NULL,
    endpoint VARCHAR NOT NULL,
    model VARCHAR NOT NULL,
    signature VARCHAR NOT NULL,     -- a hash of the endpoint, the model and the prompt
    prompt VARCHAR NOT NULL,
    runs BIGINT[] NOT NULL,         -- their ids, in order. Only the last goes on sending
    import_id BIGINT                -- once there are labels
);

-- Append-only: all that an endpoint has answered. A request that stands here is not sent again, by any campaign.
CREATE TABLE judge_replies (
    campaign_id BIGINT NOT NULL,    -- the one that paid
    signature VARCHAR NOT NULL,
    request VARCHAR NOT NULL,       -- a hash of the signature and the texts
    text VARCHAR NOT NULL,
    problem VARCHAR,                -- where the endpoint itself reported one
    input_tokens BIGINT,
    output_tokens BIGINT,
    received_at TIMESTAMP NOT NULL
);

-- Derived from the replies: the items that got no label, and why.
CREATE TABLE judge_problems (
    campaign_id BIGINT NOT NULL,
    signature VARCHAR NOT NULL,
    segment_id BIGINT NOT NULL,
    models VARCHAR NOT NULL,
    problem VARCHAR NOT NULL,
    detail VARCHAR NOT NULL,
    reply VARCHAR NOT NULL
);

-- Append-only: what an evaluator did on their way into a campaign. It names nobody, so it outlasts their erasure.
CREATE TABLE entry_steps (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    evaluator_id BIGINT NOT NULL,
    step VARCHAR NOT NULL,          -- consent, questionnaire or test
    passed BOOLEAN NOT NULL,
    wording VARCHAR,                -- the consent text or the questions, as they were shown
    score DOUBLE,                   -- in the test
    taken_at TIMESTAMP NOT NULL
);
