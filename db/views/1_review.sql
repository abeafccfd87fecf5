-- How adjudications count. `measures` and `measure_facts` always hold what the evaluators themselves gave.

-- The answers that each adjudication is about: those for its output, and their copies in later rounds.
-- It lapses while everyone whose answer the lead saw is excluded, so that their successors' answers count.
CREATE OR REPLACE VIEW adjudicated_answers AS
WITH excluded AS (
    SELECT evaluator_id FROM exclusions WHERE lifted_at IS NULL AND evaluator_id IS NOT NULL
), standing AS (
    SELECT id FROM (SELECT id, unnest(evaluator_ids) AS evaluator_id FROM adjudications)
    ANTI JOIN excluded USING (evaluator_id)
), covered AS (
    SELECT id, item_id FROM adjudications
    UNION  -- the same output on another screen, such as a repeat
    SELECT d.id, i.id FROM adjudications d
    JOIN items own ON coalesce(own.same_as, own.id) = d.item_id
    JOIN items i ON i.campaign_id = d.campaign_id AND i.segment_id = own.segment_id AND i.model = own.model
    WHERE own.purpose = 'test' AND (i.purpose = 'test' OR i.control = 'repeat')
), given AS (
    SELECT a.campaign_id, a.id AS answer_id, d.id AS adjudication_id, d.id IN (FROM standing) AS stands,
           a.latest AND NOT list_contains(evaluator_ids, e.id) AND e.id NOT IN (FROM excluded) AS is_unseen
    FROM covered c JOIN adjudications d USING (id) JOIN answers a ON a.item_id = c.item_id
    JOIN evaluators e ON e.id = a.evaluator_id
    WHERE e.status NOT IN ('tester', 'key')
)
FROM given
UNION ALL
SELECT u.campaign_id, u.id, g.adjudication_id, g.stands, false
FROM unasked_answers u JOIN given g ON g.answer_id = u.original_id;

-- `measures`, with an adjudication's parts in place of those of each answer that it is about.
CREATE OR REPLACE VIEW final_measures AS
WITH decided AS (
    SELECT a.campaign_id, a.answer_id, m.* EXCLUDE (campaign_id, adjudication_id)
    FROM adjudicated_answers a JOIN adjudication_measures m USING (campaign_id, adjudication_id) WHERE stands
)
SELECT *, false AS adjudicated FROM measures ANTI JOIN decided USING (answer_id, measure)
UNION ALL BY NAME
SELECT *, true AS adjudicated FROM decided;
