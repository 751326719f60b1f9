"""The exceptions and warnings that users see, and helpers that word them.

Every message names the cause and, where there is one, the file and line.
"""

import difflib
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

_MAX_SUGGESTIONS = 30  # names in one message
_LIBRARIES = [Path(__file__).parent, *map(Path, map(sysconfig.get_path, ("stdlib", "purelib")))]


class EnfiladeError(Exception):
    """A problem that the user can mend; the command line shows it without a traceback."""


class SceneError(EnfiladeError, ValueError):
    """A mistake in the description of a scene, or in the settings it is rendered with."""


class FileError(EnfiladeError):
    """A file that cannot be read, understood or written."""


class HiddenFileError(FileError):
    """A model or a scene file in a folder asks for a file that the folder's owner has hidden."""


class DeviceError(EnfiladeError):
    """No usable graphics adapter or display, or a job that the adapter refused."""


class NoDisplayError(DeviceError):
    """There is nowhere to open a window."""


class ModelWarning(UserWarning):
    """A model, a picture or a folder that was read or written, but with something left out."""


def suggest(wrong: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    lowered = {name.lower(): name for name in names}
    if nearest := difflib.get_close_matches(str(wrong).lower(), lowered, n=1, cutoff=0.68):
        return f"Did you mean {lowered[nearest[0]]!r}?"
    ending = "…" if len(names) > _MAX_SUGGESTIONS else "."
    return f"Choose from: {', '.join(names[:_MAX_SUGGESTIONS])}{ending}"


def as_sentence(error: Exception) -> str:
    """Its message with one full stop, or with none if it asks a question."""
    message = str(error).rstrip(".")
    return message if "?" in message else f"{message}."


def is_users_code(file: str) -> bool:
    return not file.startswith("<") and not any(map(Path(file).is_relative_to, _LIBRARIES))


def at_users_line(error: BaseException, script: Path | None = None) -> str:
    """The error on one line, after the last line of the user's own code that it passed through."""
    if isinstance(error, SyntaxError) and error.lineno:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if f.filename == str(script) or is_users_code(f.filename)]
    place = f"{own[-1].filename}, line {own[-1].lineno}: " if own else f"{script}: " * bool(script)
    kind = "" if isinstance(error, EnfiladeError) else f"{type(error).__name__}: "
    return f"{place}{kind}{error}"
