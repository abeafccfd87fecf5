"""The one project that this process serves, and where."""

from functools import cache

import streamlit as st

from evalcore.api.project import Project
from evalcore.paths import database_path
from evalcore.people.site import configured_url


@cache
def served() -> Project:
    return Project(database_path())


@cache
def public_url() -> str:
    """The configured address, else the one on which the server listens."""
    host = st.get_option("server.address") or "127.0.0.1"
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    scheme = "https" if st.get_option("server.sslCertFile") else "http"
    own = f"{scheme}://{f'[{host}]' if ':' in host else host}:{st.get_option('server.port')}{base_path()}"
    return configured_url() or own


@cache
def base_path() -> str:
    """Streamlit's `server.baseUrlPath`, as `/evalcore`. It is empty behind a proxy that removes the sub-path."""
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
