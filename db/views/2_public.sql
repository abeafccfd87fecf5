-- The views that analysts query, with names in place of ids.

CREATE OR REPLACE VIEW judgments AS
SELECT j.judgment_id AS judgment, c.name AS campaign, c.protocol, j.dataset, j.language, j.document,
       j.segment, j.model, j.evaluator, j.purpose, j.control, j.counted, j.origin, j.revision, j.answer,
       j.seconds, j.submitted_at, j.person_id AS person, j.own, j.carried
FROM judgment_facts j
JOIN campaigns c ON c.id = j.campaign_id;

CREATE OR REPLACE VIEW workload AS
SELECT c.name AS campaign, e.name AS evaluator, a.position, i.dataset, i.language, i.segment, i.model,
       i.purpose, i.control, a.state
FROM (SELECT * EXCLUDE (item_ids), unnest(item_ids) AS item_id FROM holdings) a
JOIN item_facts i ON i.item_id = a.item_id
SEMI JOIN live_items live ON live.id = a.item_id
JOIN evaluators e ON e.id = a.evaluator_id
JOIN campaigns c ON c.id = a.campaign_id;

CREATE OR REPLACE VIEW outputs AS
SELECT d.name AS dataset, d.language, s.document, s.name AS segment, o.model, s.source,
       s.refs[1] AS reference, s.refs AS "references", o.text AS output
FROM model_outputs o
JOIN segments s ON s.id = o.segment_id
JOIN datasets d ON d.id = s.dataset_id;

CREATE OR REPLACE VIEW parts AS
SELECT m.judgment_id AS judgment, c.name AS campaign, m.dataset, m.language, m.segment, m.model,
       m.evaluator, m.purpose, m.counted, m.measure, m.numerator, m.denominator, m.kind, m.error_type,
       m.severity, m.detail, m.own, m.adjudicated
FROM (FROM judgment_facts JOIN final_measures USING (campaign_id, answer_id)) m
JOIN campaigns c ON c.id = m.campaign_id;

CREATE OR REPLACE VIEW errors AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, detail), numerator AS penalty,
       detail ->> 'side' AS side, (detail ->> 'start')::INTEGER AS span_start,
       (detail ->> 'end')::INTEGER AS span_end, detail ->> 'text' AS text, detail ->> 'reason' AS reason,
       detail ->> 'origin' AS span_origin, detail ->> 'correction' AS correction
FROM parts WHERE kind = 'error';

CREATE OR REPLACE VIEW ratings AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, error_type, severity, detail),
       measure AS question, numerator AS score
FROM parts WHERE kind = 'rating';

CREATE OR REPLACE VIEW gaps AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, error_type, severity, detail),
       (detail ->> 'gap')::INTEGER AS gap, detail ->> 'key' AS "key", detail ->> 'answer' AS answer,
       numerator > 0 AS correct
FROM parts WHERE kind = 'gap';

CREATE OR REPLACE VIEW edits AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, error_type, severity, detail),
       detail ->> 'output' AS output, detail ->> 'post_edit' AS post_edit,
       (detail ->> 'hter')::DOUBLE AS hter, (detail ->> 'seconds')::DOUBLE AS seconds,
       (detail ->> 'keystrokes')::INTEGER AS keystrokes
FROM parts WHERE kind = 'edit';

CREATE OR REPLACE VIEW progress AS
WITH planned AS (
    SELECT campaign, dataset, language, evaluator, count(*) FILTER (purpose = 'test') AS assigned,
           count(*) FILTER (purpose = 'test' AND state = 'done') AS done, 0 AS unassigned
    FROM workload GROUP BY ALL
    UNION ALL  -- the work that nobody holds, in a row without an evaluator
    SELECT c.name, d.name, d.language, NULL, 0, 0, sum(missing)::BIGINT
    FROM coverage JOIN campaigns c ON c.id = campaign_id JOIN datasets d ON d.id = dataset_id
    WHERE missing > 0 GROUP BY c.name, d.name, d.language
), spent AS (
    SELECT campaign, dataset, evaluator, sum(seconds) AS seconds, min(submitted_at) AS first_activity,
           max(submitted_at) AS last_activity
    FROM judgments WHERE own GROUP BY ALL
)
SELECT * EXCLUDE (unassigned), unassigned, assigned + unassigned AS total
FROM planned LEFT JOIN spent USING (campaign, dataset, evaluator);
