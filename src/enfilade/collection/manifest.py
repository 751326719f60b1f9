"""The manifest, `museum.toml`: what the owner of a folder says about it.

The TOML is parsed and validated into a `Label` for each file or folder that it names. The manifests
of nested folders are merged, and the outer one wins.
"""

import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path, PureWindowsPath
from typing import Any

from enfilade.building.signs import checked_text
from enfilade.caching import cached_property
from enfilade.errors import FileError, SceneError, as_sentence, suggest
from enfilade.io.source import folded
from enfilade.paths import record_read
from enfilade.scene import checks
from enfilade.scene.color import color

NAME = "museum.toml"
_MAX_BYTES = 10_000_000
_CURLY = re.compile(r"[=\[.]\s*[“„«\u2018]")  # a word processor's quote, where a string begins


@dataclass(frozen=True)
class Label:
    """What is said about one file or folder."""

    title: str = ""
    caption: str = ""
    credit: str = ""
    hidden: bool = False
    walls: Any = None
    up: str | None = None
    turn: float = 0.0
    room: bool = False

    @property
    def given(self) -> dict[str, Any]:
        """Its keys that are not at their defaults."""
        values = ((key, getattr(self, key.name)) for key in fields(self))
        return {key.name: value for key, value in values if value != key.default}

    @property
    def settings(self) -> set[str]:
        """Those of them that suit only some kinds of thing."""
        return self.given.keys() - set(_FOR_ALL)


_FOR_ALL = ("title", "caption", "credit", "hidden")
_KEYS = {"rooms": (*_FOR_ALL, "walls"), "exhibits": (*_FOR_ALL, "up", "turn", "room")}
_CHECKS: dict[str, checks.Check] = {
    **dict.fromkeys(("title", "caption", "credit"), checked_text),
    **dict.fromkeys(("room", "hidden"), checks.flag),
    "walls": color,
    "up": lambda value, what: checks.one_of("auto", "y", "z")(str(value).lower(), what),
    "turn": checks.Numbers("a number of degrees", fixed=True),
}


def key_of(name: str) -> str:
    """A path inside the folder, however its letters and slashes were typed."""
    return folded("/".join(PureWindowsPath(name.strip()).parts))


@dataclass(frozen=True)
class Manifest:
    """Files and folders are known by `key_of`. The folder itself is ""."""

    labels: dict[str, Label] = field(default_factory=dict)
    listed: dict[str, int] = field(default_factory=dict)  # all that it names, with their places
    files: dict[str, Path] = field(default_factory=dict)  # the file that names each

    @cached_property
    def hidden(self) -> set[str]:
        return {key for key, label in self.labels.items() if label.hidden}

    def hides(self, path: Path) -> bool:
        """Whether a path inside the folder is hidden, by itself or with a folder above it."""
        steps = (path, *path.parents) if self.hidden else ()
        return any(key_of(str(step)) in self.hidden for step in steps)

    def label(self, path: Path | str) -> Label:
        return self.labels.get(key_of(str(path)), Label())

    def within(self, folder: Path) -> "Manifest":
        """A subfolder's manifest, with its names as they are from the top."""

        def moved(entries: dict[str, Any]) -> dict[str, Any]:
            return {key_of(str(folder / key)): value for key, value in entries.items()}

        return Manifest(moved(self.labels), moved(self.listed), moved(self.files))

    def over(self, other: "Manifest") -> "Manifest":
        """Both together. Where they disagree this one wins, but either can hide a thing."""
        labels = other.labels | self.labels
        for key in self.labels.keys() & other.labels.keys():
            labels[key] = Label(**other.labels[key].given | self.labels[key].given)
        ranks = {key: n for n, key in enumerate(self.listed | other.listed)}
        return Manifest(labels, ranks, other.files | self.files)

    @staticmethod
    def of(path: Path) -> "Manifest":
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise FileError(f"{path}: it can be {_MAX_BYTES // 10**6} MB, and no more.")
            record_read(path)
            text = path.read_text("utf-8-sig")
            return _parsed(tomllib.loads(text), path)
        except OSError as error:
            raise FileError(f"{path}: {error.strerror}.") from None
        except UnicodeError:
            raise FileError(f"{path}: it is not UTF-8 text. Save it as that.") from None
        except RecursionError:
            raise FileError(f"{path}: it is nested too deeply.") from None
        except tomllib.TOMLDecodeError as error:
            hint = ' Quotes must be straight, as in "this".' if _CURLY.search(text) else ""
            raise FileError(f"{path}: {error}.{hint}") from None
        except ValueError as error:
            raise FileError(f"{path}: {as_sentence(error)}") from None


def _parsed(top: dict[str, Any], path: Path) -> Manifest:
    entrance = _label(_KEYS["rooms"], top, "", ("order", "rooms", "exhibits"))
    order = checks.several(checks.instance(str, "a list of names"))(top.get("order", []), "order")
    exhibits, rooms = _section(top, "exhibits"), _section(top, "rooms")
    # A file may be among the rooms, or a folder among the exhibits. What is on the disk decides.
    labels = Manifest(exhibits).over(Manifest(rooms)).over(Manifest({"": entrance})).labels
    listed = dict.fromkeys([*map(key_of, order), *exhibits, *rooms], path)
    return Manifest(labels, {key: n for n, key in enumerate(listed)}, listed)


def _section(top: dict[str, Any], name: str) -> dict[str, Label]:
    example = f'tables, as in [{name}."name"]'
    labels = {}
    for written, table in checks.instance(dict, example)(top.get(name, {}), name).items():
        checks.instance(dict, f"a table: [{name}.{written!r}]")(table, f"{name}.{written}")
        if inner := [key for key, value in table.items() if isinstance(value, dict)]:
            raise SceneError(f'A name with a dot needs quotes: [{name}."{written}.{inner[0]}"]')
        if key_of(written) in labels:
            raise SceneError(f"{written!r} is in [{name}] twice, spelt in two ways.")
        labels[key_of(written)] = _label(_KEYS[name], table, f'[{name}."{written}"] ')
    return labels


def _label(
    known: tuple[str, ...], table: dict[str, Any], place: str, others: tuple[str, ...] = ()
) -> Label:
    for key in table:
        if key not in (*known, *others):
            hint = suggest(key, (*known, *others))
            raise SceneError(f"{place or 'It '}has no key {key!r}. {hint}")
    return Label(**{key: _CHECKS[key](table[key], place + key) for key in known if key in table})
