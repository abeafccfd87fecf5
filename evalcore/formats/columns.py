"""What a column is for, going by the names that people usually give it."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from evalcore.errors import InvalidInput, listing
from evalcore.text import fold

IGNORE = "ignore"
# By role, the likeliest spelling first.
Spellings = Mapping[str, str]
USUAL: Spellings = {
    "segment": "segment segment_id seg_id global_seg_id sid sentence_id sent_id item_id example_id id seg item line",
    "document": "document doc document_id doc_id doc_name article story",
    "dataset": "dataset test_set corpus",
    "language": "language lp language_pair lang_pair pair lang",
    "source_language": "source_language src_lang source_lang",
    "target_language": "target_language tgt_lang trg_lang target_lang",
    "translator": "translator",
    "source": "source src source_text src_text source_sentence source_segment original input mr data record triples",
    "reference": "reference references ref refs reference_text reference_translation human_translation gold",
    "model": "model system sys model_name system_name sys_name sys_id system_id model_id engine",
    "output": "output mt hyp hypothesis machine_translation mt_output system_output model_output candidate prediction",
    "evaluator": "evaluator rater annotator evaluator_id rater_id annotator_id worker worker_id judge informant "
    "editor post_editor username user",
}
_NUMBERED_REFERENCE = re.compile(r"(ref|reference)([\W_]*\d+|[\W_]+[a-z]|[a-d])")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """`Seg ID`, `seg_id` and `segId` are one name."""
    return re.sub(r"[\W_]", "", fold(name))


_KNOWN = frozenset(key(name) for names in USUAL.values() for name in names.split())


def known(cells: Sequence[object]) -> int:
    """How many of a row's cells are usual column names, which tells a header from a title."""
    return len({key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 40} & _KNOWN)


def assign(
    header: Sequence[str], spellings: Spellings, chosen: Mapping[str, str], several: Collection[str] = ()
) -> dict[str, str]:
    """The role of each column that has one. `chosen` overrides, and only roles in `several` take many columns."""
    roles = {_column(header, name): role for name, role in chosen.items()}
    if unknown := set(roles.values()) - {*spellings, IGNORE}:
        raise InvalidInput(
            f"A column cannot be '{listing(unknown)}'. Choose from: {listing([*spellings, IGNORE], 40)}."
        )
    by_key: dict[str, list[str]] = {}
    for name in header:
        numbered = _NUMBERED_REFERENCE.fullmatch(fold(name))
        by_key.setdefault("reference" if numbered else key(name), []).append(name)
    for role, names in spellings.items():
        taken = [name for name in roles if roles[name] == role]
        if len(taken) > 1 and role not in several:
            raise InvalidInput(f"Only one column can be the {role}, not all of: {listing(taken)}.")
        found = [name for spelling in names.split() for name in by_key.get(key(spelling), ()) if name not in roles]
        roles |= dict.fromkeys(found if role in several else found[: not taken], role)
    return {name: roles[name] for name in header if name in roles}


def require(header: Sequence[str], roles: Mapping[str, str], *needed: str) -> None:
    for role in needed:
        if role not in roles.values():
            raise InvalidInput(
                f"No column holds the {role}. The columns are: {listing(header, 20)}. "
                f"Call one of them '{role}', or say which it is (--column NAME={role})."
            )


def _column(header: Sequence[str], name: str) -> str:
    found = name if name in header else next((column for column in header if fold(column) == fold(name)), None)
    if found is None:
        raise InvalidInput(f"There is no column '{name}'. The columns are: {listing(header, 20)}.")
    return found
