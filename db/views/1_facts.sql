-- Internal views, by id. Every report and public view reads these, so "what counts" is said once.

CREATE OR REPLACE VIEW item_facts AS
SELECT i.id AS item_id, i.campaign_id, i.task_id, i.dataset_id, d.name AS dataset, d.language,
       i.segment_id, s.name AS segment, s.document, i.model, i.purpose, i.control, i.expected, i.unasked, i.chosen,
       coalesce(i.same_as, i.id) AS judged_item_id
FROM items i
JOIN datasets d ON d.id = i.dataset_id
LEFT JOIN segments s ON s.id = i.segment_id
WHERE i.purpose <> 'removed';

CREATE OR REPLACE VIEW item_texts AS
SELECT i.id AS item_id, i.campaign_id, d.language,
       coalesce(i.texts ->> 'source', s.source) AS source,
       CASE WHEN (i.texts ->> 'reference') IS NULL THEN coalesce(s.refs, [])
            ELSE [i.texts ->> 'reference'] END AS refs,
       coalesce(i.texts ->> 'output', o.text) AS output,
       s.layout, i.setup
FROM items i
JOIN datasets d ON d.id = i.dataset_id
LEFT JOIN segments s ON s.id = i.segment_id
LEFT JOIN model_outputs o ON o.segment_id = i.segment_id AND o.model = i.model;

-- Whoever has judgments in a campaign: its evaluators, and those of earlier rounds whose judgments it carries.
CREATE OR REPLACE VIEW evaluator_facts AS
SELECT campaign_id, id AS evaluator_id, name AS evaluator, status, person_id FROM evaluators
UNION ALL
SELECT u.campaign_id, e.id, e.name, e.status, e.person_id
FROM (SELECT DISTINCT campaign_id, evaluator_id FROM unasked_answers) u
JOIN evaluators e ON e.id = u.evaluator_id AND e.campaign_id <> u.campaign_id;

-- A row for each model that a judgment counts for. Of a shared text's rows, which have one `original_id`, only one is
-- `own`: made by a person, for this item, in this round. Whatever concerns people and their time reads those alone.
CREATE OR REPLACE VIEW judgment_facts AS
WITH standing AS (SELECT * FROM exclusions WHERE lifted_at IS NULL),
every_answer AS (
    SELECT id, coalesce(copied_id, id) AS original_id, campaign_id, assignment_id, item_id, evaluator_id, revision,
           origin, answer, seconds, submitted_at, false AS carried
    FROM answers WHERE latest
    UNION ALL
    SELECT id, original_id, campaign_id, assignment_id, item_id, evaluator_id, 1, origin, answer, NULL,
           submitted_at, author_id IS NOT NULL
    FROM unasked_answers u ANTI JOIN standing x ON x.evaluator_id = u.author_id AND x.campaign_id <> u.campaign_id
)
SELECT a.id + (i.item_id - a.item_id) * 4294967296 AS judgment_id, a.id AS answer_id, a.original_id, a.campaign_id,
       a.assignment_id, a.evaluator_id, coalesce(e.name, '(identical outputs)') AS evaluator, e.person_id,
       i.* EXCLUDE (campaign_id), i.unasked IS NULL AND a.id = a.original_id AND a.origin <> 'identical' AS own,
       a.carried, a.revision, a.origin, a.answer,
       if(i.unasked IS NULL, a.seconds, NULL) AS seconds, a.submitted_at,
       coalesce(e.status IN ('tester', 'key'), false) AS tester,
       coalesce(xe.evaluator_id, xi.item_id, xs.segment_id) IS NOT NULL AS excluded,
       -- A model that an adaptive round passed over would otherwise be scored on just the texts that it shares.
       (i.purpose = 'test' OR i.control IS NOT DISTINCT FROM 'repeat') AND NOT tester AND i.chosen IS NOT FALSE
           AS scorable,
       scorable AND NOT excluded AS counted
FROM every_answer a
JOIN item_facts i ON i.judged_item_id = a.item_id AND i.campaign_id = a.campaign_id
LEFT JOIN evaluators e ON e.id = a.evaluator_id
LEFT JOIN (SELECT DISTINCT evaluator_id FROM standing) xe ON xe.evaluator_id = a.evaluator_id
LEFT JOIN (SELECT DISTINCT item_id FROM standing) xi ON xi.item_id = i.item_id
LEFT JOIN (SELECT DISTINCT campaign_id, segment_id FROM standing) xs
       ON xs.campaign_id = a.campaign_id AND xs.segment_id = i.segment_id;

CREATE OR REPLACE VIEW measure_facts AS
SELECT j.*, m.* EXCLUDE (campaign_id, answer_id)
FROM measures m
JOIN judgment_facts j ON j.answer_id = m.answer_id AND j.campaign_id = m.campaign_id;
