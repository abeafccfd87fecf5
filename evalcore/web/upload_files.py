"""Asks what each of several uploaded files holds, where its name and contents do not say."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import streamlit as st
from streamlit.typing import UploadedFile

from evalcore.errors import InvalidInput, listing
from evalcore.formats import file_kinds
from evalcore.formats.file_kinds import COMPANION, IGNORE, MODEL, REFERENCE, SOURCE, WHOLE
from evalcore.formats.source import Upload
from evalcore.web.upload_parts import remembered
from evalcore.web.widgets import plain

_LINES = {SOURCE: "Sources, one on each line", MODEL: "A model's outputs"}
TEXTS = {WHOLE: "A table or corpus with the inputs", **_LINES, REFERENCE: "References", IGNORE: "Leave out"}
JUDGMENTS = {WHOLE: "The judgments or post-edits", COMPANION: "Texts or settings that go with them", **_LINES}
JUDGMENTS[IGNORE] = TEXTS[IGNORE]


class Chosen(NamedTuple):
    arguments: dict[str, Any]  # the files, by the names that the import operations give them
    identity: list[tuple[str, str, str]]  # changes whenever they do
    stem: str  # of the main file's name


def as_upload(file: UploadedFile) -> Upload:
    return Upload(file.name, file.getvalue())


def choose(
    files: Sequence[UploadedFile],
    kinds: Mapping[str, str],
    guess: Callable[[Sequence[Upload]], list[str | None]],
    key: str,
    form: str,
) -> Chosen | None:
    """None until every file has a kind."""
    uploads, ids = [as_upload(file) for file in files], [file.file_id for file in files]
    guesses = remembered(f"{key}-kinds-preview", ids, lambda progress: guess(uploads))
    answers = [(WHOLE, "")] if guesses == [WHOLE] else _ask(files, kinds, guesses, form)
    if unknown := [file.name for file, (kind, _) in zip(files, answers, strict=True) if not kind]:
        st.info(plain(f"Choose what these files hold, as their names do not say: {listing(unknown)}."))
        return None
    arguments: dict[str, Any] = {}
    for upload, (kind, model) in zip(uploads, answers, strict=True):
        if kind == REFERENCE:
            arguments.setdefault("references", []).append(upload)
        elif kind != IGNORE:
            holder, name = (arguments.setdefault("models", {}), model) if kind == MODEL else (arguments, kind)
            if name in holder:
                raise InvalidInput(f"{holder[name].name} and {upload.name} are marked as the same thing. Change one.")
            holder[name] = upload
    main = arguments.get(WHOLE) or arguments.get(SOURCE) or uploads[0]
    identity = [(id_, *answer) for id_, answer in zip(ids, answers, strict=True)]
    return Chosen({WHOLE: None} | arguments, identity, file_kinds.stem(main.name))


def _ask(
    files: Sequence[UploadedFile], kinds: Mapping[str, str], guesses: Sequence[str | None], form: str
) -> list[tuple[str, str]]:
    """Each file's kind, and for a model's outputs its name."""
    answers = []
    for file, guess in zip(files, guesses, strict=True):
        own, index = f"{form}-{file.file_id}", list(kinds).index(guess) if guess else None
        with st.container(horizontal=True, vertical_alignment="bottom"):
            kind = st.selectbox(
                plain(file.name), kinds, index, kinds.__getitem__, key=f"{own}-kind-{guess}",
                placeholder="What does it hold?", width=320,
            )  # fmt: skip
            offered = file_kinds.model_name(file.name)
            name = st.text_input("Model", offered, key=f"{own}-model", width=240) if kind == MODEL else ""
        answers.append((kind or "", name.strip()))
    return answers
