"""A project with one campaign that a limited viewer may see, and others whose every name contains SECRET."""

import httpx
import pandas as pd

from evalcore.formats.source import Upload
from tests.serving import token_of
from tests.support import add_dataset, evaluator_id, finish, table

CODE = "PAYME42"


def build(project):
    """Returns each role's cookie and API token."""
    # The hidden campaign shares the dataset, the protocol and one model with the visible one.
    texts = table(segments=6, models=("alpha", "beta", "SECRETmodel"))
    project.import_frame(texts[texts["model"] != "SECRETmodel"], "news", "de-en")
    settings = {"completion_code": CODE, "join_limit": 5, "assignment": "pool"}
    project.create_campaign("pilot", ["news"], "da", ["Ana", "Bo"], settings)
    project.import_frame(texts, "news", "de-en")
    add_dataset(project, "SECRETdata", segments=6, models=("alpha", "SECRETother"), seed=1)
    project.create_campaign("SECRETround", ["news", "SECRETdata"], "da", ["Ana", "SECRETperson"])
    for campaign in ("pilot", "SECRETround"):
        finish(project, campaign)
    project.set_model_attribute("size", {"alpha": 1, "beta": 2, "SECRETmodel": 3})
    scores = pd.DataFrame({"segment": ["s1", "s2"], "model": "SECRETother", "score": [0.1, 0.2]})
    project.import_scores(Upload("scores.csv", scores.to_csv(index=False).encode()), "SECRETdata", "SECRETmetric")

    project.manager_link()
    links = {
        "manager": project.invite("Mia", "manager"),
        "viewer": project.invite("Vic"),
        "limited": project.invite("Lim", campaigns=["pilot"]),
        "limited to nothing": project.invite("Nil", campaigns=[]),
        "removed": project.invite("Rex", "manager"),
        "evaluator": project.links("pilot").set_index("evaluator")["link"]["Bo"],
    }
    signed_in = {role: project.sign_in(token_of(link)) for role, link in links.items()}
    cookies = {role: cookie for role, (cookie, _) in signed_in.items()}
    tokens = {
        "manager": project.create_token("pipeline", "manager"),
        "viewer": project.create_token("dashboard"),
        "limited": project.create_token("client", campaigns=["pilot"]),
        "removed": project.acting_as(cookies["removed"]).create_token("left behind", "manager"),
    }
    project.remove_member("Rex")
    ids = {name: evaluator_id(project, "pilot", name) for name in ("Ana", "Bo")}
    return {"cookies": cookies, "tokens": tokens, "ids": ids, "campaign_id": signed_in["evaluator"][1].campaign_id}


def post(server, token, operation, **options):
    """One call as curl would make it."""
    headers = {"Authorization": f"Bearer {token}"} | options.pop("headers", {})
    url = f"{server.url}/api/v1/{operation}"
    return httpx.post(url, headers=headers, trust_env=False, verify=False, timeout=60, **options)
