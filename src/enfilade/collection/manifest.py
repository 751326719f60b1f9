"""`museum.toml`: what the owner of a folder says about it."""

import re
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path, PureWindowsPath
from typing import Any

from enfilade.building.signs import checked_text
from enfilade.errors import FileError, SceneError, as_sentence, suggest
from enfilade.io.source import folded
from enfilade.scene import checks
from enfilade.scene.color import color

NAME = "museum.toml"
_LARGEST = 10_000_000  # bytes
_CURLY = re.compile(r"[=\[.]\s*[“„«\u2018]")  # a word processor's quote, where a string begins


@dataclass(frozen=True)
class Label:
    title: str = ""
    caption: str = ""
    credit: str = ""
    hidden: bool = False


@dataclass(frozen=True)
class RoomLabel(Label):
    walls: Any = None


@dataclass(frozen=True)
class ExhibitLabel(Label):
    up: str | None = None
    turn: float = 0.0
    room: bool = False


_CHECKS: dict[str, checks.Check] = {
    **dict.fromkeys(("title", "caption", "credit"), checked_text),
    **dict.fromkeys(("room", "hidden"), checks.flag),
    "walls": color,
    "up": lambda value, what: checks.one_of("auto", "y", "z")(str(value).lower(), what),
    "turn": checks.Numbers("a number of degrees"),
}


def key_of(name: str) -> str:
    """A path inside the folder, however its letters and slashes were typed."""
    return folded("/".join(PureWindowsPath(name.strip()).parts))


@dataclass(frozen=True)
class Manifest:
    """Files and folders are known by `key_of`. The folder itself is ""."""

    rooms: dict[str, RoomLabel] = field(default_factory=dict)
    exhibits: dict[str, ExhibitLabel] = field(default_factory=dict)
    listed: dict[str, int] = field(default_factory=dict)  # all that it names, with their places

    @property
    def hidden(self) -> set[str]:
        return {key for key, label in (*self.rooms.items(), *self.exhibits.items()) if label.hidden}

    @staticmethod
    def of(path: Path) -> "Manifest":
        try:
            if path.stat().st_size > _LARGEST:
                raise FileError(f"{path}: it can be {_LARGEST // 10**6} MB, and no more.")
            text = path.read_text("utf-8-sig")
            return _parsed(tomllib.loads(text))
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


def _parsed(top: dict[str, Any]) -> Manifest:
    entrance = _label(RoomLabel, top, "", ("order", "rooms", "exhibits"))
    order = checks.several(checks.instance(str, "a list of names"))(top.get("order", []), "order")
    rooms, exhibits = _section(RoomLabel, top, "rooms"), _section(ExhibitLabel, top, "exhibits")
    listed = dict.fromkeys([*map(key_of, order), *exhibits, *rooms])
    return Manifest({"": entrance} | rooms, exhibits, {key: n for n, key in enumerate(listed)})


def _section(kind: type, top: dict[str, Any], name: str) -> dict[str, Any]:
    example = f'tables, as in [{name}."name"]'
    labels = {}
    for written, table in checks.instance(dict, example)(top.get(name, {}), name).items():
        checks.instance(dict, f"a table: [{name}.{written!r}]")(table, f"{name}.{written}")
        if inner := [key for key, value in table.items() if isinstance(value, dict)]:
            raise SceneError(f'A name with a dot needs quotes: [{name}."{written}.{inner[0]}"]')
        if key_of(written) in labels:
            raise SceneError(f"{written!r} is in [{name}] twice, spelt in two ways.")
        labels[key_of(written)] = _label(kind, table, f'[{name}."{written}"] ')
    return labels


def _label(kind: type, table: dict[str, Any], place: str, others: tuple[str, ...] = ()) -> Any:
    known = [entry.name for entry in fields(kind)]
    for key in table:
        if key not in (*known, *others):
            hint = suggest(key, (*known, *others))
            raise SceneError(f"{place or 'It '}has no key {key!r}. {hint}")
    return kind(**{key: _CHECKS[key](table[key], place + key) for key in known if key in table})
