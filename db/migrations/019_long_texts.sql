-- Comparisons are listed in the view `rankings`.
UPDATE measures SET kind = 'rank' WHERE campaign_id IN (SELECT id FROM campaigns WHERE protocol = 'pairwise');
