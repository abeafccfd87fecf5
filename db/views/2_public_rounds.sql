-- Campaigns, and what was said and decided in them. A query knows `public_x` as `x`, which is a table's name here.

-- Without the settings, which hold completion codes.
CREATE OR REPLACE VIEW public_campaigns AS
WITH texts AS (
    SELECT campaign_id, list(d.name ORDER BY d.id) AS datasets, list_sort(list(DISTINCT d.language)) AS languages
    FROM campaign_datasets JOIN datasets d ON d.id = dataset_id GROUP BY campaign_id
), judged AS (
    SELECT campaign_id, list_sort(list(DISTINCT model)) AS models FROM items
    WHERE purpose = 'test' AND model IS NOT NULL GROUP BY campaign_id
), work AS (
    SELECT campaign_id, sum(done) AS done, sum(total) AS total FROM coverage GROUP BY campaign_id
)
SELECT name AS campaign, protocol, preset, state, created_at, deadline, datasets, languages, models,
       settings ->> 'baseline' AS baseline, (SELECT name FROM campaigns e WHERE e.id = c.follows) AS follows,
       coalesce(done, 0)::BIGINT AS done, coalesce(total, 0)::BIGINT AS total
FROM (SELECT id AS campaign_id, * FROM campaigns) c
LEFT JOIN texts USING (campaign_id) LEFT JOIN judged USING (campaign_id) LEFT JOIN work USING (campaign_id);

-- Notes on whole screens, and the answers to free-text questions. A screen with items has a note only if it was skipped.
CREATE OR REPLACE VIEW public_comments AS
SELECT c.name AS campaign, e.name AS evaluator, if(s.abandoned, 'skipped', 'feedback') AS occasion,
       i.dataset, i.language, i.segment, s.note AS comment, s.submitted_at
FROM submissions s
JOIN campaigns c ON c.id = s.campaign_id
JOIN evaluators e ON e.id = s.evaluator_id
LEFT JOIN assignments a ON a.id = s.assignment_id
LEFT JOIN item_facts i ON i.item_id = a.item_ids[1]
WHERE trim(s.note) <> '' AND e.status NOT IN ('tester', 'key')
UNION ALL BY NAME
SELECT *, 'question' AS occasion FROM comments;

CREATE OR REPLACE VIEW public_exclusions AS
SELECT DISTINCT c.name AS campaign, e.name AS evaluator, d.name AS dataset, s.name AS segment, i.model,
       x.reason, x.excluded_at
FROM exclusions x
JOIN campaigns c ON c.id = x.campaign_id
LEFT JOIN evaluators e ON e.id = x.evaluator_id
LEFT JOIN items i ON i.id = x.item_id
LEFT JOIN segments s ON s.id = coalesce(x.segment_id, i.segment_id)
LEFT JOIN datasets d ON d.id = s.dataset_id
WHERE x.lifted_at IS NULL;

-- Two outputs of one screen, once from each side.
CREATE OR REPLACE VIEW comparisons AS
WITH placed AS (
    SELECT campaign_id, min(judgment_id) OVER (PARTITION BY assignment_id, task_id) AS screen, item_id, dataset,
           language, segment, model, evaluator, purpose, counted, measure, numerator
    FROM measure_facts WHERE kind = 'rank'
)
SELECT c.name AS campaign, a.dataset, a.language, a.segment, a.model, b.model AS other, a.evaluator, a.purpose,
       a.counted AND b.counted AS counted, a.screen, a.measure,
       ['loss', 'tie', 'win'][2 + sign(a.numerator - b.numerator)] AS result
FROM placed a
JOIN placed b ON b.screen = a.screen AND b.measure = a.measure AND b.item_id <> a.item_id
JOIN campaigns c ON c.id = a.campaign_id;
