-- Under the adaptive policy: whether this model was chosen for this segment, or NULL until the segment is handed out.
ALTER TABLE items ADD COLUMN chosen BOOLEAN;
-- Whether an adaptive round's goal was settled when it was last looked at.
ALTER TABLE campaigns ADD COLUMN settled BOOLEAN DEFAULT false;

-- Stored campaigns keep the figures that they had.
UPDATE campaigns SET settings = json_merge_patch(settings, '{"control_variates": false}');
