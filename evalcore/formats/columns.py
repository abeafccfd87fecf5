"""What a column is for, going by the names that people usually give it."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

from evalcore.errors import InvalidInput, listing
from evalcore.formats import language_names
from evalcore.text import fold

IGNORE = "ignore"
UNSURE = "unsure"  # of a column that the user has to be asked about
# By role, the likeliest spelling first.
Spellings = Mapping[str, str]
USUAL: Spellings = {
    "segment": "segment segment_id seg_id global_seg_id sid sentence_id sent_id item_id example_id "
    "source_id src_id mr_id line_id segment_number id seg item line",
    "document": "document doc document_id doc_id doc_name document_name article story",
    "dataset": "dataset test_set corpus",
    "language": "language lp language_pair lang_pair pair lang",
    "source_language": "source_language src_lang source_lang",
    "target_language": "target_language tgt_lang trg_lang target_lang",
    "translator": "translator",
    "source": "source src source_text src_text source_sentence source_segment original input mr "
    "meaning_representation data record triples",
    "reference": "reference references ref refs reference_text reference_translation human_translation gold",
    "model": "model system sys model_name system_name sys_name sys_id system_id model_id engine mt_system mt_engine",
    "output": "output mt hyp hypothesis machine_translation mt_output system_output model_output candidate prediction",
    "evaluator": "evaluator rater annotator evaluator_id rater_id annotator_id worker worker_id judge informant "
    "editor post_editor username user",
}
# What these hold depends on the other columns. The later in this list, the likelier it is the output.
VAGUE = ("text", "target", "tgt", "trg", "targettext", "targetsentence", "translatedtext", "translation")
_NUMBERED_REFERENCE = re.compile(r"(ref|reference)([\W_]*\d+|[\W_]+[a-z]|[a-d])")
_CROWD_PREFIX = re.compile(r"^(Input|Answer)\.")  # Mechanical Turk's
_TEXTS = ("source", "reference", "output")


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """`Seg ID`, `seg_id` and `segId` are one name."""
    return re.sub(r"[\W_]", "", fold(name))


_ROLES = {key(name): role for role, names in USUAL.items() for name in names.split()}


def words(name: str) -> list[str]:
    """The words and numbers of a name, however they are joined."""
    return re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", " ", name)))


@lru_cache(maxsize=4096)
def bare_key(name: str) -> str:
    """As `key`, without what may stand around a text's usual name: `Reference (DE)` and `ref2` give `reference`."""
    bare = _CROWD_PREFIX.sub("", name)
    for form in (bare, None):
        text = form or language_names.split_heading(bare)[0]
        if _NUMBERED_REFERENCE.fullmatch(fold(text)):
            return "reference"
        if key(text) in VAGUE or (key(text) in _ROLES and (form or _ROLES[key(text)] in _TEXTS)):
            return key(text)
    return key(bare)


def usual_role(name: str) -> str | None:
    return _ROLES.get(bare_key(name))


def known(cells: Sequence[object]) -> int:
    """How many of a row's cells are usual column names, which tells a header from a title."""
    names = (re.sub(r" ?\([^()]*\)$", "", cell) for cell in cells if isinstance(cell, str) and len(cell) < 40)
    return len({*map(key, names)} & _ROLES.keys())


def assign(
    header: Sequence[str],
    spellings: Spellings,
    chosen: Mapping[str, str],
    several: Collection[str] = (),
    misnamed: Mapping[str, Collection[str]] | None = None,
) -> dict[str, str]:
    """The role of each column that has one. `chosen` overrides, and only roles in `several` take many columns.

    `misnamed` gives the roles that a column's cells rule out.
    """
    roles = {find(header, name): role for name, role in chosen.items()}
    if unknown := set(roles.values()) - {*spellings, IGNORE}:
        raise InvalidInput(
            f"A column cannot be '{listing(unknown)}'. Choose from: {listing([*spellings, IGNORE], 40)}."
        )
    spelled = {key(spelling) for names in spellings.values() for spelling in names.split()}
    by_key: dict[str, list[str]] = {}
    for name in sorted(header, key=lambda name: key(name) not in spelled):
        by_key.setdefault(key(name) if key(name) in spelled else bare_key(name), []).append(name)
    for role, names in spellings.items():
        taken = [name for name in roles if roles[name] == role]
        if len(taken) > 1 and role not in several:
            raise InvalidInput(f"Only one column can be the {role}, not all of: {listing(taken)}.")
        found = [name for spelling in names.split() for name in by_key.get(key(spelling), ()) if name not in roles]
        found = [name for name in found if role not in (misnamed or {}).get(name, ())]
        roles |= dict.fromkeys(found if role in several else found[: not taken], role)
    return {name: roles[name] for name in header if name in roles}


def quoted(name: str, role: str) -> str:
    """The value of --column that gives this role, as a shell needs it."""
    return shlex.quote(f"{name}={role}")


def require(header: Sequence[str], roles: Mapping[str, str], *needed: str) -> None:
    for role in needed:
        if role not in roles.values():
            raise InvalidInput(
                f"No column holds the {role}. The columns are: {listing(header, 20)}. "
                f"Say which it is (--column NAME={role})."
            )


def find(header: Sequence[str], name: str) -> str:
    found = name if name in header else next((column for column in header if fold(column) == fold(name)), None)
    if found is None:
        raise InvalidInput(f"There is no column '{name}'. The columns are: {listing(header, 20)}.")
    return found
