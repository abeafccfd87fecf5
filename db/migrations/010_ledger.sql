-- How many evaluators should judge a task. It is 0 for all but the test tasks of a campaign that hands out work.
ALTER TABLE tasks ADD COLUMN wanted INTEGER DEFAULT 0;
-- Whether the screen has gone to a browser. It is recorded only where a person may meet a segment just once.
ALTER TABLE assignments ADD COLUMN sent BOOLEAN DEFAULT false;
-- `expired` (an idle lease went to another), `left`, `excluded`, `moved` (to even out the work) or `unwanted`.
ALTER TABLE assignments ADD COLUMN withdrawn_for VARCHAR;
ALTER TABLE assignments ADD COLUMN withdrawn_at TIMESTAMP;
-- When the campaign last stopped being open; NULL while it is open.
ALTER TABLE campaigns ADD COLUMN stopped_at TIMESTAMP;

-- What a manager changed mid-round, with what it takes to undo it. People appear by id alone, as names can be erased.
CREATE TABLE changes (
    id BIGINT NOT NULL,
    campaign_id BIGINT NOT NULL,
    kind VARCHAR NOT NULL,
    subject JSON NOT NULL,
    made_at TIMESTAMP NOT NULL
);

-- Where the conditions rotate, a team too small to cover them all was planned only what it was dealt.
UPDATE tasks SET wanted = planned.wanted
FROM (
    SELECT i.task_id,
           if(c.protocol IN ('gf', 'pe') AND (c.settings ->> 'assignment') = 'fixed'
                  AND (c.settings ->> 'level') IS NULL AND (c.settings ->> 'judgments_per_item') = '1'
                  AND (c.settings ->> 'qualification') = '0' AND i.task_id NOT IN (SELECT task_id FROM assignments),
              0, coalesce((c.settings ->> 'judgments_per_item')::INTEGER, 1)) AS wanted
    FROM (SELECT DISTINCT campaign_id, task_id FROM items WHERE purpose = 'test') i
    JOIN campaigns c ON c.id = i.campaign_id
    WHERE c.id NOT IN (SELECT campaign_id FROM answers WHERE import_id IS NOT NULL)
) planned
WHERE planned.task_id = tasks.id;

-- Nothing recorded what reached a browser, so take it to be all that could have: 20 screens beyond the answered ones.
UPDATE assignments SET sent = true
WHERE id IN (
    SELECT id FROM assignments
    WHERE import_id IS NULL AND campaign_id IN (SELECT id FROM campaigns
                                                WHERE protocol IN ('gf', 'pe') OR (settings ->> 'together') = 'true')
    QUALIFY leased_until IS NOT NULL
        OR (max(revisions) OVER (PARTITION BY evaluator_id) > 0
            OR evaluator_id IN (SELECT evaluator_id FROM links WHERE used_at IS NOT NULL))
           AND state = 'open' AND row_number() OVER (PARTITION BY evaluator_id, state ORDER BY position) <= 20
);

-- Those who left had their work withdrawn, which they get back if they return.
UPDATE assignments SET withdrawn_for = 'left'
WHERE id IN (
    SELECT a.id FROM assignments a JOIN evaluators e ON e.id = a.evaluator_id WHERE e.status = 'left'
    QUALIFY a.state = 'withdrawn' AND a.position > coalesce(max(a.position) FILTER (a.state = 'done')
                                                                OVER (PARTITION BY a.evaluator_id), 0)
        AND a.task_id NOT IN (SELECT task_id FROM items JOIN campaigns c ON c.id = items.campaign_id
                              WHERE purpose = 'test' AND c.protocol IN ('gf', 'pe'))
        AND a.position = max(a.position) OVER (PARTITION BY a.evaluator_id, a.task_id)
);

UPDATE campaigns SET state = 'closed'
WHERE state IN ('open', 'paused') AND id IN (SELECT campaign_id FROM answers WHERE import_id IS NOT NULL);

-- Someone whose link was turned off cannot do their open work, which should show as unassigned.
UPDATE evaluators SET status = 'left'
WHERE status = 'active' AND id IN (SELECT evaluator_id FROM assignments WHERE state = 'open')
  AND id IN (SELECT evaluator_id FROM links GROUP BY ALL HAVING bool_and(revoked_at IS NOT NULL));
