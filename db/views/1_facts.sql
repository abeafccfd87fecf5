-- Internal views, by id. Every report and public view reads these, so "what counts" is said once.

CREATE OR REPLACE VIEW item_facts AS
SELECT i.id AS item_id, i.campaign_id, i.task_id, i.dataset_id, d.name AS dataset, d.language,
       i.segment_id, s.name AS segment, s.document, i.model, i.purpose, i.control, i.expected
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

CREATE OR REPLACE VIEW judgment_facts AS
WITH standing AS (SELECT * FROM exclusions WHERE lifted_at IS NULL)
SELECT a.id AS answer_id, a.campaign_id, a.assignment_id, a.evaluator_id, e.name AS evaluator, e.person_id,
       i.* EXCLUDE (campaign_id), a.revision, a.origin, a.answer, a.seconds, a.submitted_at,
       e.status IN ('tester', 'key') AS tester,
       coalesce(xe.evaluator_id, xi.item_id, xs.segment_id) IS NOT NULL AS excluded,
       (i.purpose = 'test' OR i.control IS NOT DISTINCT FROM 'repeat') AND NOT tester AS scorable,
       scorable AND NOT excluded AS counted
FROM answers a
JOIN item_facts i ON i.item_id = a.item_id AND i.campaign_id = a.campaign_id
JOIN evaluators e ON e.id = a.evaluator_id
LEFT JOIN (SELECT DISTINCT evaluator_id FROM standing) xe ON xe.evaluator_id = a.evaluator_id
LEFT JOIN (SELECT DISTINCT item_id FROM standing) xi ON xi.item_id = a.item_id
LEFT JOIN (SELECT DISTINCT campaign_id, segment_id FROM standing) xs
       ON xs.campaign_id = a.campaign_id AND xs.segment_id = i.segment_id
WHERE a.latest;

CREATE OR REPLACE VIEW measure_facts AS
SELECT j.*, m.* EXCLUDE (campaign_id, answer_id)
FROM measures m
JOIN judgment_facts j ON j.answer_id = m.answer_id AND j.campaign_id = m.campaign_id;
