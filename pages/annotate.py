"""The evaluators' screen, as staff try it. Evaluators get the same screen from the plain page at /annotate."""

import streamlit as st

from evalcore.web import annotation, auth
from evalcore.web.annotation.wording import NOT_SIGNED_IN

if evaluator := auth.page_evaluator():
    annotation.screen(evaluator)
else:
    heading, advice = NOT_SIGNED_IN
    st.title(heading, anchor=False)
    st.write(advice)
