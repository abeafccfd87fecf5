"""Which pages exist, and for whom."""

from typing import Any, NamedTuple

import streamlit as st

from evalcore.errors import EvalcoreError
from evalcore.paths import PACKAGE, ROOT
from evalcore.web import auth
from evalcore.web.internals import whole_run
from evalcore.web.watching import watch

MANAGER = ("manager",)
STAFF = ("manager", "viewer")
_CLIPBOARD = (PACKAGE / "web/clipboard.js").read_text(encoding="utf-8")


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
    Entry("Analyse", "releases", "Releases", "rocket_launch", STAFF),
    Entry("Analyse", "judgments", "Judgments", "manage_search", STAFF),
    Entry("Analyse", "metrics", "Automatic metrics", "functions", STAFF),
    Entry("Analyse", "judge", "Model judge", "smart_toy", STAFF),
    Entry("Analyse", "sql", "SQL", "database", MANAGER),
    Entry("Admin", "team", "Team and backups", "shield_person", MANAGER),
]


def run() -> None:
    st.set_page_config(page_title="Evalcore", page_icon="✅", layout="wide")
    identity = auth.staff()
    sections = {"": [_hidden("welcome", default=True), _hidden("annotate", url_path="try")]}
    for entry in PAGES:
        if identity and identity.role in entry.roles and (ROOT / f"pages/{entry.script}.py").exists():
            page = st.Page(ROOT / f"pages/{entry.script}.py", title=entry.title, icon=f":material/{entry.icon}:")
            sections.setdefault(entry.section, []).append(page)
        else:  # its address leads to the welcome page, so the script cannot run
            sections[""].append(_hidden("welcome", url_path=entry.script))
    # A manager who previews the evaluators' screen sees it as they do.
    bare = identity is None or (st.context.url or "").endswith("/try")
    chosen = st.navigation(sections, position="hidden" if bare else "sidebar", expanded=True)
    if not bare:
        st.logo(PACKAGE / "web/logo.svg", size="large")
        st.html(PACKAGE / "web/staff.css")
        with st.sidebar:
            auth.account()
            watch(identity)
            st.html(f"<script>{_CLIPBOARD}</script>", unsafe_allow_javascript=True)
    with whole_run():
        try:
            chosen.run()
        except EvalcoreError as error:
            auth.explain_failure(error)


def _hidden(script: str, **place: Any) -> st.Page:
    return st.Page(ROOT / f"pages/{script}.py", title="Evalcore", visibility="hidden", **place)
