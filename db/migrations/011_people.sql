-- A person outlives a campaign. An evaluator is one person's part in one campaign.
CREATE TABLE people (
    id BIGINT PRIMARY KEY,
    name VARCHAR NOT NULL,
    -- `named` by a manager: the only kind that a later campaign finds again by name. The others are strangers:
    -- `numbered` ("evaluator-1", "U2"), `imported` and `crowd`. `preview` and `model` stand for nobody.
    origin VARCHAR NOT NULL,
    languages VARCHAR[] NOT NULL DEFAULT [],       -- what they can judge; empty for anything
    email VARCHAR,
    pay_rate DOUBLE,                               -- for one hour
    status VARCHAR NOT NULL DEFAULT 'active',      -- active, stood down or erased
    former_names VARCHAR[] NOT NULL DEFAULT [],    -- so that erasure finds these too
    former_ids BIGINT[] NOT NULL DEFAULT []        -- of the people who were merged into this one
);

ALTER TABLE evaluators ADD COLUMN person_id BIGINT;

-- A name alone does not show that two evaluators are one person, so each gets a person of their own.
-- Sharing the evaluator's id makes the result the same for a database and for its backups.
INSERT INTO people (id, name, origin, status)
SELECT id, name,
       CASE WHEN status IN ('tester', 'key') THEN 'preview'
            WHEN id IN (SELECT evaluator_id FROM answers WHERE origin = 'model-labelled') THEN 'model'
            WHEN import_id IS NOT NULL
                 OR campaign_id IN (SELECT id FROM campaigns WHERE import_id IS NOT NULL) THEN 'imported'
            WHEN joined THEN 'crowd'
            WHEN regexp_full_match(name, '(?i)\pL*[ _#.-]*\d+|[a-z]|(evaluator|annotator|rater)[ _-][a-z]')
                 THEN 'numbered'
            ELSE 'named' END,
       if(name = 'erased-' || id, 'erased', 'active')
FROM evaluators;

UPDATE evaluators SET person_id = id;
