from evalcore.web import auth, querying, widgets

project = auth.require("manager")
widgets.heading(
    "SQL", "Ask your own questions of the data. A query can read every judgment and score, but can change nothing."
)

querying.schema_browser(project)
querying.editor(project)
querying.result()
querying.snapshot_button(project)
