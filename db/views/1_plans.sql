-- The campaigns whose planned work is all done. Until then, verdicts must hold under repeated looks.

CREATE OR REPLACE VIEW complete_campaigns AS
SELECT c.id AS campaign_id FROM campaigns c
WHERE c.import_id IS NOT NULL OR NOT EXISTS (
    SELECT 1 FROM items i
    LEFT JOIN (SELECT task_id, count(*) AS done FROM assignments WHERE state = 'done' GROUP BY task_id) USING (task_id)
    WHERE i.campaign_id = c.id AND i.purpose = 'test'
      AND coalesce(done, 0) < coalesce((c.settings ->> 'judgments_per_item')::INTEGER, 1)
      AND i.segment_id NOT IN (SELECT segment_id FROM exclusions x
                               WHERE x.campaign_id = c.id AND lifted_at IS NULL AND segment_id IS NOT NULL)
);
