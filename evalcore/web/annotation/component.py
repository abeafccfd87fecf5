"""Mounts the browser code in a Streamlit page, where staff try a round."""

from collections.abc import Sequence

import streamlit as st

from evalcore.people.sessions import Identity
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.web.annotation import assets, page

_LOADER = """
export default async function ({ data, parentElement }) {
  const { default: start } = await import(new URL(data.code, location.href).href);
  await start(data.entry, parentElement, data);
}
"""


def _mount(entry: str, data: Json, key: str) -> None:
    # Declared on each run: a declaration made at import, before the server has started, is not kept.
    component = st.components.v2.component("evalcore_screen", js=_LOADER)
    component(data={"code": assets.address(), "entry": f"frame/{entry}.js"} | data, key=key)


def screen(identity: Identity) -> None:
    """Hands the whole page to the evaluator's screen, which from then on talks only to its own routes."""
    _mount("embedded", page.start_data(page.evaluator_of(identity)), "screen")


def preview(protocol: AnyProtocol, items: Sequence[Item], key: str) -> None:
    """One screen as evaluators would get it under these settings. It works, and stores nothing."""
    campaign = protocol.settings.model_dump(include={"title", "instructions", "wording"})
    campaign |= {"protocol": protocol.name, "form": protocol.form()}
    _mount("preview", {"protocol": protocol.name, "campaign": campaign, "task": {"content": protocol.show(items)}}, key)
