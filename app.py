"""Evalcore's server: `evalcore serve`, or `streamlit run app.py`."""

import streamlit as st

from evalcore.web import auth, navigation, server


def main() -> None:
    navigation.run()


# With a callable entry point, no file in pages/ can be reached without passing the role check.
# `streamlit run` only finds the routes if this assignment stands here as it is.
app = st.App(
    main,
    routes=server.ROUTES,
    middleware=server.MIDDLEWARE,
    lifespan=server.lifespan,
    on_script_error=auth.explain_failure,
)
