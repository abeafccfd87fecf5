"""Mounts the browser code in a Streamlit page."""

from collections.abc import Sequence

import streamlit as st

from evalcore.people.sessions import Identity
from evalcore.protocols.base import AnyProtocol, Item, Json
from evalcore.web.annotation import assets

# Asking for every module at once saves a slow line one round trip for each level of imports.
_LOADER = """
export default async function ({ data, parentElement }) {
  const address = (name) => new URL(data.base + name, location.href).href;
  const frame = data.files.filter((name) => name.startsWith("frame/") && name.endsWith(".js"));
  const modules = await Promise.all([data.entry, ...frame].map((name) => import(address(name))));
  await modules[0].default(parentElement, data);
}
"""


def _mount(entry: str, data: Json, key: str) -> None:
    # Declared on each run: a declaration made at import, before the server has started, is not kept.
    component = st.components.v2.component("evalcore_screen", js=_LOADER)
    where = {"base": f"screen/{assets.version()}/", "files": list(assets.files()), "entry": f"frame/{entry}.js"}
    component(data=where | data, key=key)


def screen(identity: Identity) -> None:
    """Hands the whole page to the evaluator's screen, which from then on talks only to its own routes."""
    _mount("main", {"campaign": identity.campaign_id, "evaluator": identity.evaluator_id}, "screen")


def preview(protocol: AnyProtocol, items: Sequence[Item], key: str) -> None:
    """One screen as evaluators would get it under these settings. It works, and stores nothing."""
    campaign = protocol.settings.model_dump(include={"title", "instructions", "wording"})
    campaign |= {"protocol": protocol.name, "form": protocol.form()}
    _mount("preview", {"campaign": campaign, "task": {"content": protocol.show(items)}}, key)
