"""The bare address: sends each person to their own first page."""

import streamlit as st

from evalcore.web import auth
from evalcore.web.state import served

if staff := auth.staff():
    starting = staff.role == "manager" and served().campaigns().empty
    st.switch_page("pages/new_campaign.py" if starting else "pages/progress.py")
if evaluator := auth.page_evaluator():
    st.switch_page("pages/annotate.py", query_params={"campaign": str(evaluator.campaign_id)})

st.title("Evalcore")
st.write("Open the personal link that you were sent. It signs you in, and there is no password.")
st.caption("If you run this server, `evalcore link` prints a manager's link.")
