"""The check that keeps out of a page the files that its author did not offer.

A model from a stranger can name any image on the disk as its texture, and a link can lead anywhere.
So the files that a scene was read from are compared with the folders that were given or allowed.
"""

from collections.abc import Iterable
from pathlib import Path

from enfilade.collection.settings_files import hidden_among
from enfilade.errors import FileError
from enfilade.paths import real
from enfilade.scene.origins import Origin


def check_offered(origin: Origin, allowed: Iterable[Path]) -> None:
    """Raise if a model or a link leads to a file that is hidden, or outside what was given."""
    offered = [real(path) for path in allowed]
    if subject := origin.subject:
        # A folder's museum has left out what is hidden already; a single file's scene has not.
        unasked = (f for f in origin.files if not any(map(f.is_relative_to, offered)))
        for file, manifest in () if subject.is_dir() else hidden_among(unasked):
            raise FileError(f"{manifest} hides {file}. {_how_to_allow(file)}")
        offered.append(subject if subject.is_dir() else subject.parent)
    outside = sorted(
        (file, named_by)
        for file, named_by in origin.reads
        if named_by and not any(map(file.is_relative_to, (*offered, real(named_by.parent))))
    )
    if outside:
        file, named_by = outside[0]
        how = "is a link to" if real(named_by) == file else "uses"
        others = len({other for other, _ in outside}) - 1
        more = f" So are {others:,} more." if others > 1 else " So is one more." * others
        raise FileError(
            f"{named_by} {how} {file}, which is outside what is being published.{more} "
            + _how_to_allow(file.parent)
        )


def _how_to_allow(path: Path) -> str:
    return (
        f'If it may be made public, publish with --allow "{path}", or in Python with '
        f"allow=[{str(path)!r}]."
    )
