-- Rounds that were under way at the upgrade get the records that the ledger would have made.

-- Whoever was taken off only because their link was turned off carries on when they are given a new one.
UPDATE evaluators SET suspended = true
WHERE status = 'left' AND id IN (SELECT evaluator_id FROM assignments WHERE state = 'open')
  AND person_id IN (SELECT person_id FROM links GROUP BY ALL HAVING bool_and(revoked_at IS NOT NULL));

-- A drop-out's lease went to someone else. Those who have been told that they finished keep their code.
UPDATE assignments a SET withdrawn_for = 'expired', withdrawn_at = leased_until
WHERE state = 'withdrawn' AND withdrawn_for IS NULL AND leased_until < make_timestamp(epoch_us(now()))
  AND evaluator_id IN (SELECT id FROM evaluators WHERE NOT reached_end)
  AND EXISTS (FROM assignments taken WHERE taken.task_id = a.task_id AND taken.id > a.id);

-- Screens whose texts are all excluded are no longer handed out.
UPDATE assignments SET state = 'withdrawn', withdrawn_for = 'unwanted', withdrawn_at = make_timestamp(epoch_us(now()))
WHERE state = 'open' AND task_id IN (
    SELECT task_id FROM items i
    LEFT JOIN exclusions x ON x.campaign_id = i.campaign_id AND x.lifted_at IS NULL
                          AND x.segment_id = i.segment_id
    LEFT JOIN exclusions y ON y.lifted_at IS NULL AND y.item_id = i.id
    GROUP BY task_id HAVING bool_and(coalesce(x.id, y.id) IS NOT NULL)
);
