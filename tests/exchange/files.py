"""Small files for the tests of imports."""

import json

from evalcore.formats.source import Upload


def file(text, name="file.csv"):
    return Upload(name, (text if isinstance(text, str) else json.dumps(text)).encode())


def scores(project, campaign, measure=None, by="model"):
    return project.report(campaign, by, measure).set_index(by)["score"].to_dict()


TEXTS = file(
    "segment,source,model,output\n1,Guten Tag,a,Good day\n1,Guten Tag,b,Nice tag\n2,Danke,a,Thanks\n2,Danke,b,Ta\n"
)
RATINGS = file("segment,model,evaluator,score\n1,a,ann,80\n1,b,ann,40\n2,a,bob,60\n", "ratings.csv")
