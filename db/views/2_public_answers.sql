-- Answers that are no rating, error, gap or edit.

CREATE OR REPLACE VIEW rankings AS
SELECT p.* EXCLUDE (numerator, denominator, kind, error_type, severity, detail), a.screen,
       coalesce((detail ->> 'among')::INTEGER, 2) AS among, round(among - numerator * (among - 1), 1) AS rank,
       100 * numerator AS win_rate,
       coalesce((detail ->> 'position')::INTEGER, list_position(['first', 'second'], detail ->> 'side')) AS position
FROM parts p
JOIN (SELECT judgment_id, min(judgment_id) OVER (PARTITION BY assignment_id, task_id) AS screen FROM judgment_facts) a
  ON a.judgment_id = p.judgment
WHERE kind = 'rank';

CREATE OR REPLACE VIEW choices AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, error_type, severity, detail),
       measure AS question, detail ->> 'answer' AS choice
FROM parts WHERE kind = 'choice';

CREATE OR REPLACE VIEW comments AS
SELECT * EXCLUDE (measure, numerator, denominator, kind, error_type, severity, detail),
       measure AS question, detail ->> 'answer' AS comment
FROM parts WHERE kind = 'comment';
