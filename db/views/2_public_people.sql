-- Queries and snapshots know this view as `people`. It leaves out email addresses and pay rates.
CREATE OR REPLACE VIEW public_people AS
WITH judged AS (
    SELECT evaluator_id, count(*) AS judgments, sum(seconds) AS seconds, min(submitted_at) AS first_activity,
           max(submitted_at) AS last_activity
    FROM answers WHERE latest GROUP BY evaluator_id
), parts AS (
    SELECT e.person_id, list(c.name ORDER BY c.id) AS campaigns, sum(j.judgments) AS judgments,
           sum(j.seconds) AS seconds, min(j.first_activity) AS first_activity, max(j.last_activity) AS last_activity
    FROM evaluators e
    JOIN campaigns c ON c.id = e.campaign_id
    LEFT JOIN judged j ON j.evaluator_id = e.id
    GROUP BY e.person_id
)
SELECT p.id AS person, p.name, p.origin, p.status, p.languages, coalesce(campaigns, []) AS campaigns,
       coalesce(judgments, 0)::BIGINT AS judgments, coalesce(seconds, 0) AS seconds, first_activity, last_activity
FROM people p LEFT JOIN parts ON parts.person_id = p.id
WHERE p.origin NOT IN ('preview', 'model');
