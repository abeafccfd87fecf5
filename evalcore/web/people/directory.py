"""Everyone who evaluates, and one person's record."""

from typing import Any

import pandas as pd
import streamlit as st

from evalcore.api.project import Project
from evalcore.formats import language_names
from evalcore.web import grid
from evalcore.web.downloads import download_table
from evalcore.web.widgets import done, explained, plain

_ORIGINS = {"named": "Their name", "numbered": "A number", "imported": "Imported file", "crowd": "Open link"}
_LABELS = {
    "origin": "Added through", "pay_rate": "Hourly pay", "last_activity": "Last active (UTC)",
    "pay": "Pay for active time", "correlation": "Correlation with others", "damage_test": "Attention check",
}  # fmt: skip


def show_people(project: Project) -> None:
    st.write("This lists everyone who evaluates. A person has one link, which opens their work in any campaign.")
    people = project.people()
    if people.empty:
        st.info("Nobody is here yet. People appear when you name them in a campaign.")
    elif (person := _choose(people)) is not None:
        _show_person(project, people, people[people["person"] == person].iloc[0])
        return
    else:
        _show_list(people)
    with st.expander("Add a person before they have work"), st.form("add-person", border=False, width=520):
        name = st.text_input("Their name")
        details = _details_form(project, [], "", None)
        if st.form_submit_button("Add them", type="primary"):
            with explained():
                project.add_person(name, **details)
                _turn_to(project, name.strip(), "Added.")


def _choose(people: pd.DataFrame) -> str | None:
    wanted = st.session_state.pop("turn_to_person", st.session_state.get("person"))
    st.session_state["person"] = wanted if wanted in set(people["person"]) else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        person: str | None = st.selectbox(
            "Person", people["person"], index=None, key="person", width=420, placeholder="Choose, or click their row"
        )
        if person is not None:
            st.button("Back to everyone", type="tertiary", on_click=lambda: st.session_state.update(person=None))
    return person


def _show_list(people: pd.DataFrame) -> None:
    def open_record(row: dict[Any, Any], column: str) -> None:
        st.session_state["turn_to_person"] = row["person"]
        st.rerun()

    if people["name"].duplicated().any():
        st.caption(
            "Entries that share a name count as different people. If they are one person, open one and choose Merge."
        )
    shown = people.drop(columns=["name", "id", "latest_campaign"]).assign(
        status=people["status"].str.capitalize(),
        origin=people["origin"].map(_ORIGINS),
        latest_campaign=people["latest_campaign"],
    )
    for optional in ("languages", "email", "pay_rate"):
        if not people[optional].fillna("").astype(bool).any():
            del shown[optional]
    grid.show(shown, "people", labels=_LABELS, on_click=open_record)
    download_table(people, "people", key="download-people")


def _turn_to(project: Project, name: str, message: str, person_id: int | None = None) -> None:
    """Redraw with this person chosen. What they are called in the list may just have changed."""
    people = project.people()
    found = people[people["name"] == name] if person_id is None else people[people["id"] == person_id]
    st.session_state["turn_to_person"] = found.sort_values("id")["person"].iloc[-1]
    done(message)


def _show_person(project: Project, people: pd.DataFrame, row: "pd.Series[Any]") -> None:
    person = row["person"]
    if row["status"] == "stood down":
        st.info(f"{plain(row['name'])} is stood down: their link does not work, and they are given no work.")
    elif link := project.person_link(person):
        st.caption("Their link")
        st.code(link, language=None, wrap_lines=True)
    with st.container(horizontal=True):
        _access_buttons(project, row)
        with st.popover("Merge", key=f"merge-{row['id']}-{len(people)}"):
            _merge(project, people, row)
        with st.popover("Erase", key=f"erase-{row['id']}"), explained():
            st.write(
                f"This removes the name, details and link of **{plain(row['name'])}** from every campaign, and cannot "
                "be undone. Their judgments stay and count, under a number."
            )
            if st.button("Erase them for good", type="primary"):
                done(f"Erased. Their judgments are now by {plain(project.erase_person(person))}.")
    history = project.person_history(person)
    if len(history):
        st.subheader("Their campaigns", anchor=False)
        st.caption("Harshness is how much lower they score than others on the same outputs, in each campaign's units.")
        shown = history.drop(columns=["protocol", "started"]).assign(outcome=history["outcome"].str.capitalize())
        grid.show(shown.replace("", None).dropna(axis="columns", how="all"), "history", labels=_LABELS)
    st.subheader("Their details", anchor=False)
    with st.form(f"details-{row['id']}", border=False, width=520):
        name = st.text_input("Name", row["name"])
        spoken = row["languages"].split(", ") if row["languages"] else []
        email, rate = (None if pd.isna(row[key]) else row[key] for key in ("email", "pay_rate"))
        details = _details_form(project, spoken, email or "", rate)
        if st.form_submit_button("Save", type="primary"):
            with explained():
                project.update_person(person, name=name, **details)
                _turn_to(project, name, "Saved.", row["id"])


def _details_form(project: Project, spoken: list[str], email: str, rate: float | None) -> dict[str, Any]:
    languages = st.multiselect(
        "Languages", sorted({*spoken, *project.datasets()["language"]}), spoken, format_func=language_names.label,
        placeholder="Any", help="They are given texts in these languages only, in running campaigns and later ones.",
    )  # fmt: skip
    address = st.text_input("Email address (optional)", email, help="This is for your records. Evalcore sends no mail.")
    hourly = st.number_input("Hourly pay (optional)", min_value=0.0, value=rate, step=1.0)
    return {"languages": languages, "email": address, "pay_rate": hourly or 0.0}


def _access_buttons(project: Project, row: "pd.Series[Any]") -> None:
    person, name = row["person"], plain(row["name"])
    with explained():
        if row["status"] == "stood down":
            if st.button("Bring back", help="Their link works again, and they get a share of the unfinished work."):
                project.bring_back(person)
                done(f"{name} is back.")
            return
        if st.button("Stand down", help="Signs them out and gives their unfinished work to others. You can undo it."):
            project.stand_down(person)
            done(f"{name} is stood down. Progress shows any work that nobody else could take.")
        label = "Replace their link" if project.person_link(person) else "Make them a link"
        if st.button(label, help="Any older link stops working, and they are signed out everywhere."):
            project.reissue_person_link(person)
            done("Send them the new link.")


def _merge(project: Project, people: pd.DataFrame, row: "pd.Series[Any]") -> None:
    others = people[people["id"] != row["id"]]
    others = others.sort_values("name", key=lambda names: names != row["name"], kind="stable").set_index("person")
    latest = others["latest_campaign"].dropna()
    st.write(f"If **{plain(row['name'])}** is in the list more than once, choose the other entries.")
    chosen = st.multiselect(
        "The same person as", others.index, key=f"same-as-{row['id']}-{len(people)}", placeholder="Choose who",
        format_func=lambda person: f"{person} ({latest[person]})" if person in latest else person,
    )  # fmt: skip
    st.caption("This entry's name is kept. A link sent to any of them will then open all their work.")
    if st.button("Merge them", type="primary", disabled=not chosen):
        with explained():
            project.merge_people(chosen, row["person"])
            _turn_to(project, row["name"], "Merged.", row["id"])


def person_buttons(project: Project, campaign: str, evaluator: str) -> None:
    """What can be done, from within one campaign, about the person who is this evaluator."""
    with explained():
        person = project.person_of(campaign, evaluator)
        if st.button("Replace their link", help="The old link stops working, and they are signed out everywhere."):
            st.code(project.reissue_link(campaign, evaluator), language=None, wrap_lines=True)
        if st.button("Rename, stand down or erase them", help="Opens their record, which covers all their campaigns."):
            st.session_state["turn_to_person"] = person
            st.switch_page("pages/team.py")
        if len(project.person_history(person)) > 1:
            with st.popover("This is somebody else"), st.form("separate", border=False):
                st.write(f"If this is not the {plain(evaluator)} of other campaigns, name them. Both get new links.")
                name = st.text_input("Their own name")
                if st.form_submit_button("Separate them", type="primary"):
                    project.separate_person(campaign, evaluator, name)
                    done("Separated. Send both their new links.")
