"""The evaluators' screen."""

import streamlit as st

from evalcore.web import annotation, auth

if evaluator := auth.page_evaluator():
    annotation.screen(evaluator)
else:
    st.title("You are not signed in", anchor=False)
    st.write("Open the personal link that you were sent. Your work will be where you left it.")
