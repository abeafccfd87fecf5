"""The caller's side of the JSON API."""

import dataclasses
import io
import json
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from enum import Enum
from importlib import import_module
from ipaddress import ip_address
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import httpx
from pydantic import BaseModel

from evalcore import protocols
from evalcore.api import limits, parameters
from evalcore.api.values import STREAM, Decoder, Encoder, Json, line, tagged
from evalcore.errors import EvalcoreError, InvalidInput, NotAllowed, NotFound, StorageFailure
from evalcore.store.copying import OWNER_ONLY
from evalcore.store.files import refuse_live_database
from evalcore.store.operation import Progress, operation

# The server sends a line every 15 seconds, however long the call takes.
_TIMEOUT = httpx.Timeout(120, connect=10)
_EXPORTED = (".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".zip", ".tex", ".md")
_MOST_WAIT_SECONDS = 90


class Unreachable(StorageFailure):
    """No connection was made, so the server did nothing."""


class Client:
    """With `shares_files` the server is on this machine and is told paths. Otherwise files travel."""

    def __init__(self, http: httpx.Client, label: str, *, shares_files: bool) -> None:
        self._http, self._label, self._shares_files = http, label, shares_files

    @classmethod
    def remote(cls, address: str, token: str | None) -> "Client":
        url = _checked_url(address)
        token = (token or os.environ.get("EVALCORE_TOKEN", "")).strip()
        if not (token.isascii() and token.replace("_", "").isalnum()):
            raise NotAllowed("Set EVALCORE_TOKEN to an API token. A manager makes one under Team and backups.")
        headers = {"Authorization": f"Bearer {token}"}
        # Plain HTTP stays on the private network, so it has no use for a proxy or for certificates.
        secure = url.scheme == "https"
        http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=secure, verify=secure)
        return cls(http, f"The server at {address}", shares_files=False)

    @classmethod
    def local(cls, socket: str, key: str) -> "Client":
        transport = httpx.HTTPTransport(uds=socket, verify=False)
        headers = {"Authorization": f"Bearer {key}"}
        http = httpx.Client(base_url="http://evalcore", headers=headers, timeout=_TIMEOUT, transport=transport)
        return cls(http, "The server", shares_files=True)

    def close(self) -> None:
        self._http.close()

    def call(self, called: operation[..., Any], arguments: dict[str, Any]) -> Any:
        """Have the server make a call. Report its progress, and return its result or raise its error."""
        progress = arguments.pop("progress", None)
        encoder = Encoder(stream=True, path=None if self._shares_files else _upload)
        sent, target, overwrite = {}, None, arguments.get("overwrite", False)
        for name, value in arguments.items():
            if name == called.writes and value and not self._shares_files:
                target = _checked_target(Path(value), overwrite)
                sent[name] = tagged("download") if target.is_dir() else tagged("download", name=target.name)
            else:
                sent[name] = encoder(_as_paths(value) if name in parameters.paths(called) else value)
        head = line(sent)
        size = len(head) + sum(size for _, size in encoder.parts)
        limits.check_size(len(head), limits.JSON_BYTES)
        limits.check_size(size, limits.UPLOAD_BYTES)
        headers = {"Content-Type": STREAM, "Accept": STREAM, "Content-Length": str(size), "Accept-Encoding": "identity"}
        deadline = time.monotonic() + _MOST_WAIT_SECONDS
        while True:
            body = _reported(chain([head], encoder.following()), size, progress if size > limits.JSON_BYTES else None)
            try:
                with self._http.stream("POST", f"api/v1/{called.name}", content=body, headers=headers) as response:
                    wait = response.headers.get("retry-after", "") if response.status_code == 429 else ""
                    if not wait.isdecimal() or time.monotonic() + int(wait) > deadline:
                        return self._result(response, target, overwrite, progress)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                raise Unreachable(f"{self._label} cannot be reached: {error}") from None
            except httpx.TransportError:
                raise self._cut_off() from None
            time.sleep(int(wait))  # the call was refused before it began, so it is safe to send again

    def _cut_off(self) -> StorageFailure:
        return StorageFailure(f"{self._label} stopped before it answered. Check what was done, then try again.")

    def _result(self, response: httpx.Response, target: Path | None, overwrite: bool, progress: Progress | None) -> Any:
        if response.headers.get("content-type") != STREAM:
            raise self._refusal(response)
        stream = io.BufferedReader(_Readable(response.iter_bytes()))
        for message in map(json.loads, filter(bytes.strip, stream)):
            if "progress" not in message:
                value = _Results(stream, target, overwrite)(message.get("raised") or message["result"])
                stream.read()  # a connection is reused only once its reply has been read to the end
                if "raised" in message:
                    raise value
                return value
            if progress:
                progress(message["progress"], message["doing"])
        raise self._cut_off()

    def _refusal(self, response: httpx.Response) -> EvalcoreError:
        with suppress(ValueError, LookupError, TypeError):
            message = json.loads(response.read())
            if "raised" not in message:  # the guard's, which knows no classes
                return (StorageFailure if response.is_server_error else NotAllowed)(message["error"])
            if isinstance(error := _Results(io.BytesIO(), None)(message["raised"]), EvalcoreError):
                return error
        if response.status_code == 413:
            return limits.TooLarge("A proxy in front of the server refused a request of this size. Raise its limit.")
        if response.is_server_error:
            return StorageFailure(f"{self._label} is not answering (HTTP {response.status_code}). Try again later.")
        moved = f" It points to {response.headers['location']}." if response.has_redirect_location else ""
        return InvalidInput(
            f"{self._label} does not answer as Evalcore's API does (HTTP {response.status_code}).{moved} "
            "Give the address of its front page, with any sub-path."
        )


def _checked_url(address: str) -> httpx.URL:
    try:
        url = httpx.URL(address)
    except httpx.InvalidURL:
        url = httpx.URL()
    # A sign-in link is the likeliest mistake, and must not be repeated into a log.
    if url.scheme not in ("http", "https") or not url.host or url.query or url.fragment or url.userinfo:
        raise InvalidInput("Give the server's address alone, like https://example.org/evalcore.")
    if url.scheme == "http" and not _is_private(url.host):
        raise InvalidInput(f"The token would travel to {url.host} unencrypted. Use https.")
    return url


def _is_private(host: str) -> bool:
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _as_paths(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _as_paths(inner) for key, inner in value.items()}
    if type(value) in (list, tuple, set) or isinstance(value, Iterator):
        return [_as_paths(inner) for inner in value]
    return Path(value) if isinstance(value, str | os.PathLike) else value


def _upload(encoder: Encoder, path: Path) -> Json:
    path = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 (resolve() would take a link's name away)
    refuse_live_database(path)
    if path.is_file():
        return encoder.file(path)
    if not path.is_dir():
        raise NotFound(f"There is no file or folder {path}.")
    files = []
    for folder, folders, names in os.walk(path):
        # Hidden files, such as .git and .env, hold no data, and should not leave the machine.
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found = (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        for file in filter(Path.is_file, found):
            refuse_live_database(file)
            files.append(encoder.file(file, file.relative_to(path).as_posix()))
        limits.check_files(len(files))
    return tagged("folder", name=path.name, files=files)


def _checked_target(path: Path, overwrite: bool) -> Path:
    path = path.expanduser().resolve()
    refuse_live_database(path)
    if not path.parent.is_dir():
        raise InvalidInput(f"There is no folder {path.parent}.")
    if path.is_file() and not overwrite:
        raise InvalidInput(f"{path} already exists. Choose another name, or ask to overwrite it.")
    return path


def _reported(chunks: Iterable[bytes], size: int, progress: Progress | None) -> Iterator[bytes]:
    done = 0
    for chunk in chunks:
        if progress:
            progress(done / size, "Sending to the server")
        done += len(chunk)
        yield chunk


class _Readable(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._left = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size


class _Results(Decoder):
    """A server can have the client fill in Evalcore's own records, and write the one file that was asked for."""

    def __init__(self, following: IO[bytes], target: Path | None, overwrite: bool = False) -> None:
        super().__init__(following)
        self._target, self._overwrite = target, overwrite

    def read_path(self, value: Json) -> Path:
        return Path(value["value"])

    def read_protocol(self, value: Json) -> Any:
        return protocols.bind(value["name"], value["settings"])

    def read_file(self, value: Json) -> Path:
        target, self._target = self._target, None
        if target is None:
            raise StorageFailure("The server sent a file that was not asked for.")
        if target.is_dir():
            name = Path(value["name"])
            ending = name.suffix if name.suffix in _EXPORTED else ".duckdb"
            path = target / f"{name.stem.lstrip('.')}{ending}"
            target = _checked_target(path, self._overwrite and ending in _EXPORTED)
        # Written beside its destination, so that the file appears whole or not at all.
        with TemporaryDirectory(prefix=".evalcore-", dir=target.parent) as folder:
            partial = Path(folder, "download")
            with partial.open("wb") as file:
                file.writelines(self.chunks(value["data"]))
            partial.chmod(OWNER_ONLY)
            return partial.replace(target)

    def read_enum(self, value: Json) -> Any:
        return _own_class(value["name"])(self(value["value"]))

    def read_object(self, value: Json) -> Any:
        kind, fields = _own_class(value["name"]), self(value["fields"])
        if issubclass(kind, BaseModel):
            return kind.model_construct(**fields)
        if issubclass(kind, tuple):
            return tuple.__new__(kind, fields.values())
        # Not by __init__, whose parameters need not be its fields.
        made = EvalcoreError.__new__(kind) if issubclass(kind, EvalcoreError) else object.__new__(kind)
        for name, field in fields.items():
            object.__setattr__(made, name, field)
        return made


def _own_class(name: str) -> type[Any]:
    module, _, inner = name.rpartition(".")
    with suppress(ImportError, AttributeError):
        kind = getattr(import_module(module), inner) if module.startswith("evalcore.") else None
        if isinstance(kind, type) and kind.__module__ == module and _is_record(kind):
            return kind
    raise StorageFailure(f"The server answered with a {inner}, which is unknown here. Install the server's version.")


def _is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind) or issubclass(kind, Enum | BaseModel | tuple | EvalcoreError)
