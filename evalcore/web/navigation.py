"""Which pages exist, and for whom."""

from typing import NamedTuple

import streamlit as st

from evalcore.paths import ROOT
from evalcore.web import auth

MANAGER = ("manager",)
STAFF = ("manager", "viewer")


class Entry(NamedTuple):
    section: str
    script: str
    title: str
    icon: str
    roles: tuple[str, ...]


# In the order of a manager's work.
PAGES = [
    Entry("Prepare", "new_campaign", "New campaign", "add_circle", MANAGER),
    Entry("Prepare", "data", "Data", "folder_open", MANAGER),
    Entry("Run", "progress", "Progress", "timelapse", STAFF),
    Entry("Run", "manage", "Links and settings", "tune", MANAGER),
    Entry("Run", "evaluators", "Evaluators", "groups", STAFF),
    Entry("Run", "review", "Review", "rule", MANAGER),
    Entry("Analyse", "results", "Results", "bar_chart", STAFF),
    Entry("Analyse", "ranking", "Ranking", "trophy", STAFF),
    Entry("Analyse", "judgments", "Judgments", "manage_search", STAFF),
    Entry("Analyse", "metrics", "Automatic metrics", "functions", STAFF),
    Entry("Analyse", "sql", "SQL", "database", MANAGER),
    Entry("Admin", "team", "Team and backups", "shield_person", MANAGER),
]


def run() -> None:
    st.set_page_config(page_title="Evalcore", page_icon=":material/fact_check:", layout="wide")
    identity = auth.staff()
    annotate = st.Page(ROOT / "pages/annotate.py", title="Evalcore", url_path="annotate", visibility="hidden")
    welcome = st.Page(ROOT / "pages/welcome.py", title="Evalcore", default=True, visibility="hidden")
    if identity is None:
        st.navigation([welcome, annotate], position="hidden").run()
        return
    sections: dict[str, list[st.Page]] = {"": [welcome, annotate]}
    for entry in PAGES:
        if identity.role in entry.roles and (ROOT / f"pages/{entry.script}.py").exists():
            page = st.Page(ROOT / f"pages/{entry.script}.py", title=entry.title, icon=f":material/{entry.icon}:")
            sections.setdefault(entry.section, []).append(page)
    # A manager who previews the evaluators' screen sees it as they do.
    annotating = (st.context.url or "").endswith("/annotate")
    st.navigation(sections, position="hidden" if annotating else "sidebar", expanded=True).run()
