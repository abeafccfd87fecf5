"""The one project that this process serves, and where."""

from functools import cache

import streamlit as st

from evalcore.api.project import Project
from evalcore.people.site import configured_url


@cache
def served() -> Project:
    return Project()


@cache
def public_url() -> str:
    """The configured address, else the one on which the server listens."""
    host = st.get_option("server.address") or "127.0.0.1"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    return configured_url() or f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}"
