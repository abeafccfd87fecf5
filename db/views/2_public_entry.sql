CREATE OR REPLACE VIEW admissions AS
SELECT c.name AS campaign, e.name AS evaluator, s.step, s.passed, s.score, s.taken_at, s.wording
FROM entry_steps s
JOIN evaluators e ON e.id = s.evaluator_id
JOIN campaigns c ON c.id = s.campaign_id;
