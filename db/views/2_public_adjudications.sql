-- Queries and snapshots know this view as `adjudications`.
CREATE OR REPLACE VIEW public_adjudications AS
SELECT a.id AS adjudication, c.name AS campaign, i.dataset, i.language, i.segment, i.model, d.number,
       e.name AS evaluator, d.action, d.reason,
       coalesce(d.result, d.given) ->> 'side' AS side,
       (coalesce(d.result, d.given) ->> 'start')::INTEGER AS span_start,
       (coalesce(d.result, d.given) ->> 'end')::INTEGER AS span_end,
       nullif(if(side = 'source', t.source, t.output)[span_start + 1:span_end], '') AS text,
       d.given ->> 'type' AS given_type, d.given ->> 'severity' AS given_severity,
       d.result ->> 'type' AS error_type, d.result ->> 'severity' AS severity, d.result ->> 'correction' AS correction,
       d.given ->> 'question' AS question, (d.given ->> 'score')::DOUBLE AS given_score,
       (d.result ->> 'score')::DOUBLE AS score, a.adjudicated_at
FROM adjudications a
JOIN campaigns c ON c.id = a.campaign_id
JOIN item_facts i ON i.item_id = a.item_id
JOIN item_texts t ON t.item_id = a.item_id
LEFT JOIN adjudication_decisions d ON d.adjudication_id = a.id
LEFT JOIN evaluators e ON e.id = d.evaluator_id;
