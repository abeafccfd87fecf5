-- Queries and snapshots know these views by the names of their tables, which have ids where these have names.

CREATE OR REPLACE VIEW public_segment_attributes AS
SELECT d.name AS dataset, s.name AS segment, a.attribute, a.value
FROM segment_attributes a
JOIN segments s ON s.id = a.segment_id
JOIN datasets d ON d.id = s.dataset_id;

CREATE OR REPLACE VIEW public_evaluator_attributes AS
SELECT c.name AS campaign, e.name AS evaluator, a.attribute, a.value
FROM evaluator_attributes a
JOIN evaluators e ON e.id = a.evaluator_id
JOIN campaigns c ON c.id = e.campaign_id;
