-- What is wanted, and who holds it. Handing out work and every count of progress read these, so they agree.

-- The items that may be put before an evaluator: neither excluded, nor removed, nor judged through another.
CREATE OR REPLACE VIEW live_items AS
WITH standing AS (SELECT * FROM exclusions WHERE lifted_at IS NULL)
SELECT i.* FROM items i
ANTI JOIN standing x ON x.campaign_id = i.campaign_id AND x.segment_id = i.segment_id
ANTI JOIN standing y ON y.item_id = i.id
WHERE i.purpose <> 'removed' AND i.unasked IS NULL;

-- The assignments that fill a place: done, or due from someone who is still at work. A preview's never do.
CREATE OR REPLACE VIEW holdings AS
SELECT a.* FROM assignments a
JOIN (SELECT id, status FROM evaluators e
      WHERE status NOT IN ('tester', 'key')
        AND NOT EXISTS (FROM exclusions WHERE evaluator_id = e.id AND lifted_at IS NULL)) e ON e.id = a.evaluator_id
WHERE a.state IN ('open', 'done') AND (a.state = 'done' OR e.status IN ('active', 'candidate'));

-- Each test item's judgments. `total` is `done`, `due` and `missing` (which nobody holds) together.
CREATE OR REPLACE VIEW coverage AS
SELECT i.campaign_id, i.task_id, i.dataset_id, d.language, i.segment_id, i.model, t.wanted,
       coalesce(h.done, 0) AS done, coalesce(h.held - h.done, 0) AS due,
       greatest(t.wanted - coalesce(h.held, 0), 0) AS missing, greatest(t.wanted, h.held) AS total
FROM live_items i
JOIN datasets d ON d.id = i.dataset_id
JOIN tasks t ON t.campaign_id = i.campaign_id AND t.id = i.task_id
LEFT JOIN (SELECT campaign_id, task_id, count(*) FILTER (state = 'done') AS done, count(*) AS held
           FROM holdings GROUP BY ALL) h ON h.campaign_id = i.campaign_id AND h.task_id = i.task_id
WHERE i.purpose = 'test';
