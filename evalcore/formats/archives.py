"""Folders, zip and tar archives, and compressed files. An archive is read in memory and never unpacked onto disk."""

import bz2
import gzip
import hashlib
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, Any

from evalcore.errors import InvalidInput
from evalcore.formats import limits
from evalcore.formats.content import Content

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_DAMAGE = (
    OSError, EOFError, ValueError, OverflowError, MemoryError, RuntimeError, zlib.error, lzma.LZMAError,
    tarfile.TarError, zipfile.BadZipFile,
)  # fmt: skip
_WORKBOOK = re.compile(r"\[Content_Types]\.xml|mimetype|xl/workbook\.\w+")
_HIDDEN = re.compile(r"(^|/)(\.[^/.]|__MACOSX/|Thumbs\.db$|desktop\.ini$)")
_PAPERWORK = re.compile(r"(readme|licen[cs]e|copying|notice|citation|changelog)(\.\w+)?", re.IGNORECASE)
_UNPACKED = "bytes once unpacked"


class Folder:
    """The files of a folder or an archive, by their paths in it. Each is read only when it is asked for."""

    def __init__(self, files: Mapping[str, Callable[[], bytes | Path]]) -> None:
        self._files = {name: files[name] for name in sorted(files) if not _HIDDEN.search(name)}
        self._size = 0
        self.hash = hashlib.sha256()  # of all that was read
        self.names = [name for name in self._files if not _PAPERWORK.fullmatch(PurePosixPath(name).name)]

    def read(self, name: str) -> bytes:
        data = decompressed(Content(self._files[name]())).whole()
        self._size += len(data)
        limits.check(self._size, limits.BYTES, _UNPACKED)
        self.hash.update(data)
        return data


def without_compression(name: str) -> str:
    """A file's name as it was before it was compressed."""
    return re.sub(r"\.(gz|bz2|xz)$", "", name, flags=re.IGNORECASE)


def decompressed(content: Content) -> Content:
    limits.check(content.size, limits.BYTES, "bytes")
    opener = next((opener for start, opener in _COMPRESSIONS.items() if re.match(start, content.start)), None)
    if opener is None:
        return content
    with content.opened() as packed, _refusing_damage(), opener(packed) as stream:
        # Measured first, so that a file that is refused never fills the memory.
        size = stream.seek(limits.BYTES + 1)
        limits.check(size, limits.BYTES, _UNPACKED)
        stream.seek(0)
        return Content(stream.read(size))


def of_directory(path: Path) -> Folder:
    def paths() -> Iterator[Path]:
        for parent, folders, names in os.walk(path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(parent, name) for name in names)

    found = list(islice(paths(), limits.FILES + 1))
    limits.check(len(found), limits.FILES, "files in a folder")
    return Folder({one.relative_to(path).as_posix(): partial(Path, one) for one in found if one.is_file()})


def of_archive(content: Content) -> Folder | None:
    """None for anything else, and for a workbook, which is a zip file too."""
    with _refusing_damage():
        if content.start[257:263] in (b"ustar\0", b"ustar "):
            return _tar(content.whole())
        return _zip(content.whole()) if content.start.startswith((b"PK\x03\x04", b"PK\x05\x06")) else None


def _tar(data: bytes) -> Folder:
    def content(member: tarfile.TarInfo) -> bytes:
        if member.issparse() or member.offset_data + member.size > len(data):
            raise InvalidInput("The archive is damaged or cut short. Copy it again.")
        return data[member.offset_data : member.offset_data + member.size]

    with tarfile.open(fileobj=BytesIO(data), mode="r:", errors="replace") as archive:
        members = list(islice(archive, limits.FILES + 1))
    limits.check(len(members), limits.FILES, "files in an archive")
    files = {_path(member.name): member for member in members if member.isfile()}
    for link in (member for member in members if member.islnk() or member.issym()):
        # mt-metrics-eval's references stand among the outputs again. A link never leads out of the archive.
        start = PurePosixPath(link.name).parent if link.issym() else ""
        if target := files.get(_path(str(PurePosixPath(start, link.linkname)))):
            files[_path(link.name)] = target
    return Folder({name: partial(content, member) for name, member in files.items()})


def _zip(data: bytes) -> Folder | None:
    def content(entry: zipfile.ZipInfo) -> bytes:
        # zipfile can only stop early in these two methods, if an entry is larger than it says.
        if entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput("The zip file has a password or an unusual compression. Unpack it first.")
        with _refusing_damage(), archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)

    archive = zipfile.ZipFile(BytesIO(data))
    entries = archive.infolist()
    limits.check(len(entries), limits.FILES, "files in an archive")
    limits.check(sum(entry.file_size for entry in entries), limits.BYTES, _UNPACKED)
    if any(_WORKBOOK.fullmatch(entry.filename) for entry in entries):
        return None
    files = (entry for entry in entries if entry.filename and not entry.is_dir())
    return Folder({_path(entry.filename): partial(content, entry) for entry in files})


def _path(name: str) -> str:
    return os.path.normpath(name).replace("\\", "/").lstrip("/")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except _DAMAGE:
        raise InvalidInput("The file is damaged or cut short, so it cannot be unpacked. Copy it again.") from None
