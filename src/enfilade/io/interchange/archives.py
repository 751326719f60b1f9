"""Reading the zip archives that 3MF and USDZ files are, without trusting them.

An archive's directory is checked before anything is inflated: no name may lead outside it, and its
contents may be only so many times its own size. Python's `zipfile` then holds each member to the
size that the directory gave.
"""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath

from enfilade.io.source import LARGEST_FILE, Source

_MAX_MEMBERS = 10_000
_FREE_BYTES, _MAX_RATIO = 32 << 20, 50  # a mesh in XML shrinks five to ten times


@contextmanager
def opened_archive(source: Source) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(source.path) as archive:
            _check(source, archive.infolist())
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError) as error:
        problem = f"it is not a zip archive, or is damaged or cut short ({error})."
        raise source.error("", problem) from None


def _check(source: Source, members: list[zipfile.ZipInfo]) -> None:
    if len(members) > _MAX_MEMBERS:
        raise source.error("", f"an archive can hold {_MAX_MEMBERS:,} files.")
    for member in members:
        name, place = PureWindowsPath(member.filename), repr(member.filename[:80])
        if name.anchor or ".." in name.parts:
            raise source.error(place, "this path leads outside the archive.")
        is_encrypted = member.flag_bits & 1
        if is_encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise source.error(
                place, "it is encrypted, or compressed in a way that is not allowed."
            )
    promised = sum(member.file_size for member in members)
    limit = min(_FREE_BYTES + _MAX_RATIO * source.path.stat().st_size, LARGEST_FILE)
    if promised > limit:
        problem = f"it would unpack to {promised >> 20:,} MB, and its limit is {limit >> 20:,} MB."
        raise source.error("", problem)


def unpack_usdz(source: Source, folder: Path) -> Path:
    """Unpack a USD package into an empty folder, and return its root layer, which comes first."""
    with opened_archive(source) as archive:
        for name in archive.namelist():
            if name.lower().endswith((".usd", ".usda", ".usdc")):
                archive.extractall(folder)
                return folder / name
    raise source.error("", "there is no .usd, .usda or .usdc file in it.")
