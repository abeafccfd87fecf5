-- Comparisons are listed in the view `rankings`.
UPDATE measures SET kind = 'rank' WHERE campaign_id IN (SELECT id FROM campaigns WHERE protocol = 'pairwise');

-- Their evaluators began on the texts as they are stored.
UPDATE campaigns SET settings = json_merge_patch(settings, '{"text_format": "plain"}');
