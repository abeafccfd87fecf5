"""A stand-in for one Prolific study. It opens no connection.

It follows docs.prolific.com/api-reference/submissions/submission-object and .../studies/get-study: the study's URL gets
the three ids, a returned or timed-out submission frees its place, and a submission is completed with one of the
study's codes, by visiting the completion URL. Without one it is listed as NOCODE.
"""

from dataclasses import dataclass
from secrets import token_hex
from urllib.parse import parse_qs, urlsplit

COMPLETION_URL = "https://app.prolific.com/submissions/complete"
PARAMETERS = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


@dataclass
class Submission:
    participant: str
    url: str
    status: str = "ACTIVE"
    entered_code: str | None = None


class Study:
    def __init__(self, link, places, codes):
        """`codes` gives the status to which each completion code leads."""
        self.id, self.url, self.places, self.codes = token_hex(12), f"{link}?{PARAMETERS}", places, codes
        self.submissions = []

    def count(self, *statuses):
        return sum(one.status in statuses for one in self.submissions)

    @property
    def free_places(self):
        return self.places - self.count("ACTIVE", "AWAITING REVIEW", "APPROVED")

    def recruit(self):
        assert self.free_places > 0
        ids = {"PROLIFIC_PID": token_hex(12), "STUDY_ID": self.id, "SESSION_ID": token_hex(12)}
        url = self.url
        for name, value in ids.items():
            url = url.replace(f"{{{{%{name}%}}}}", value)
        self.submissions.append(Submission(ids["PROLIFIC_PID"], url))
        return self.submissions[-1]

    def give_up(self, submission, status="RETURNED"):
        submission.status = status

    def complete(self, submission, url):
        assert url.startswith(f"{COMPLETION_URL}?")
        submission.entered_code = parse_qs(urlsplit(url).query).get("cc", ["NOCODE"])[0]
        if submission.status == "ACTIVE":
            submission.status = self.codes.get(submission.entered_code, "AWAITING REVIEW")
