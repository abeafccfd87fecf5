-- A person outlives a campaign. An evaluator is one person's part in one campaign.
CREATE TABLE people (
    id BIGINT PRIMARY KEY,
    name VARCHAR NOT NULL,
    -- `named` by a manager: the only kind that a later campaign finds again by name. The others are strangers:
    -- `numbered` ("evaluator-1", "U2"), `imported` and `crowd`. `preview` and `model` stand for nobody.
    origin VARCHAR NOT NULL,
    languages VARCHAR[] NOT NULL DEFAULT [],       -- all that they may be given; empty for no limit
    email VARCHAR,
    pay_rate DOUBLE,                               -- for one hour
    status VARCHAR NOT NULL DEFAULT 'active',      -- active, stood down or erased
    former_names VARCHAR[] NOT NULL DEFAULT [],    -- so that erasure finds these too
    former_ids BIGINT[] NOT NULL DEFAULT [],       -- of the people who were merged into this one
    created_at TIMESTAMP NOT NULL DEFAULT make_timestamp(epoch_us(now())),
    erased_at TIMESTAMP
);

ALTER TABLE evaluators ADD COLUMN person_id BIGINT;
-- The name in an imported file or on a crowd platform, once the evaluator has been given another here.
ALTER TABLE evaluators ADD COLUMN outside_name VARCHAR;
-- Taken off the campaign only because their person cannot sign in, and so put back when they can.
ALTER TABLE evaluators ADD COLUMN suspended BOOLEAN DEFAULT false;

-- A name alone does not show that two evaluators are one person, so each gets a person of their own.
-- Sharing the evaluator's id makes the result the same for a database and for its backups.
INSERT INTO people (id, name, origin, status, created_at, erased_at)
SELECT e.id, e.name,
       CASE WHEN e.status IN ('tester', 'key') THEN 'preview'
            WHEN e.id IN (SELECT evaluator_id FROM answers WHERE origin = 'model-labelled') THEN 'model'
            WHEN e.import_id IS NOT NULL OR c.import_id IS NOT NULL THEN 'imported'
            WHEN e.joined THEN 'crowd'
            WHEN regexp_full_match(e.name, '(?i)\pL*[ _#.-]*\d+|[a-z]|(evaluator|annotator|rater)[ _-]([a-z]|.*-\d+)')
                 THEN 'numbered'
            ELSE 'named' END,
       if(e.name = 'erased-' || e.id, 'erased', 'active'), c.created_at,
       if(e.name = 'erased-' || e.id, make_timestamp(epoch_us(now())), NULL)
FROM evaluators e JOIN campaigns c ON c.id = e.campaign_id;

UPDATE evaluators SET person_id = id;

-- An evaluator's link belongs to the person, and a session says which of their campaigns it is for.
ALTER TABLE sessions ADD COLUMN evaluator_id BIGINT;
UPDATE sessions s SET evaluator_id = l.evaluator_id FROM links l WHERE l.token = s.token;
ALTER TABLE links RENAME COLUMN evaluator_id TO person_id;

-- The only campaigns that a viewer may see. NULL stands for all of them.
ALTER TABLE links ADD COLUMN campaign_ids BIGINT[];

-- Credentials: the secrets by which a crowd worker is known again at the open link, also after signing out.
CREATE TABLE crowd_keys (
    sha256 VARCHAR PRIMARY KEY,
    token VARCHAR NOT NULL,         -- their personal link, with which the key stops working
    evaluator_id BIGINT NOT NULL
);

-- A worker's first session cookie was derived from their browser's, as the key now is.
INSERT INTO crowd_keys
SELECT s.sha256, s.token, e.id FROM sessions s JOIN evaluators e ON e.id = s.evaluator_id WHERE e.joined;
