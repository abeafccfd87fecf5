"""The summary counts of a gap-filling round."""

import pandas as pd


def counts(parts: pd.DataFrame, no_hint: str) -> pd.DataFrame:
    """By language and hint. Each part of kind `gap` is one answer to one gap."""
    answers = parts[parts["kind"] == "gap"].assign(hint=lambda rows: rows["model"].fillna(no_hint))
    answers["gaps"] = answers.groupby("answer_id")["answer_id"].transform("size")
    table = answers.groupby(["language", "hint"]).agg(evaluators=("evaluator", "nunique"), answers=("kind", "size"))
    by_sentence = answers.drop_duplicates("item_id").groupby(["language", "hint"])["gaps"]
    table.insert(1, "unique_gaps", by_sentence.sum())
    table.insert(2, "gaps_per_sentence", by_sentence.mean())
    table["answers_per_gap"] = table["answers"] / table["unique_gaps"]
    return table.reset_index()
