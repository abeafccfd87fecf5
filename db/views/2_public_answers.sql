-- Answers that are no rating, error, gap or edit.

CREATE OR REPLACE VIEW rankings AS
SELECT p.* EXCLUDE (numerator, denominator, kind, error_type, severity, detail), a.assignment_id AS screen,
       coalesce((detail ->> 'among')::INTEGER, 2) AS among, round(among - numerator * (among - 1), 1) AS rank,
       100 * numerator AS win_rate,
       coalesce((detail ->> 'position')::INTEGER, list_position(['first', 'second'], detail ->> 'side')) AS position
FROM parts p JOIN answers a ON a.id = p.judgment WHERE kind = 'rank';
