"""The bare address: sends each person to their own first page."""

import streamlit as st

from evalcore.web import auth, wanted
from evalcore.web.entrance import oidc
from evalcore.web.state import served

if staff := auth.staff():
    wanted.go_back()
    starting = staff.role == "manager" and served().campaigns().empty
    st.switch_page("pages/new_campaign.py" if starting else "pages/progress.py")
if evaluator := auth.page_evaluator():
    st.switch_page("pages/annotate.py", query_params={"campaign": str(evaluator.campaign_id)})

wanted.remember()
with st.container(horizontal_alignment="center"), st.container(width=520):
    st.title("Evalcore", anchor=False)
    st.write("Open the personal link that you were sent. It signs you in, and there is no password.")
    if oidc.provider():
        # Streamlit's own links open a new tab.
        st.html('<p>Managers and viewers can also <a href="oidc" style="color: inherit">use a work account</a>.</p>')
    st.write("Lost your link? Ask the person who sent it.")
    st.write("If you run this server, `evalcore link` prints yours.")
