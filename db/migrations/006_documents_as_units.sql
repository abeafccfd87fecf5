-- "segment" was the default, and names false winners where the segments of a document are alike.
UPDATE campaigns SET settings = json_merge_patch(settings, '{"resample": "auto"}')
WHERE (settings ->> 'resample') = 'segment';
