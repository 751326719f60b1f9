"""A folder as a museum: a room for each subfolder, and more as they fill."""

import math
import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from enfilade import flat
from enfilade.arrays import Array
from enfilade.building.lettering import printable
from enfilade.building.museum import Museum
from enfilade.building.room import Room
from enfilade.collection import exhibits
from enfilade.collection.galleries import CAPACITY, WALLS, gallery
from enfilade.collection.manifest import NAME, ExhibitLabel, RoomLabel, key_of
from enfilade.collection.scene_files import run_scene_file
from enfilade.collection.survey import PICTURES, surveyed
from enfilade.errors import EnfiladeError, FileError, ModelWarning, SceneError, as_sentence, suggest
from enfilade.io.models import READERS, load
from enfilade.maths.expression import Expr
from enfilade.paths import images_read
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Group, Node, Object, leaves
from enfilade.scene.scene import Scene, settings_of
from enfilade.scene.studio import upright
from enfilade.scene.texture import Texture, read_image

_PICTURE_SIDE = 1536  # pixels
_THREE_QUARTER_VIEW = -25  # degrees by which a model is turned on its plinth


def museum_of(top: Path, up: str) -> Museum:
    return _Curator(top, up).museum()


class _Curator:
    def __init__(self, top: Path, up: str) -> None:
        self._top, self._up = top, up
        self._survey = surveyed(top)
        self._said = self._survey.manifest
        self._names: set[str] = set()
        self._settings: list[Expr] = []
        self._plinths: dict[Path, Group] = {}
        self._frames: dict[Path, Group] = {}
        self._worlds: dict[Path, Scene] = {}

    def museum(self) -> Museum:
        top, survey = self._top, self._survey
        for key in self._said.listed.keys() - survey.keys:
            hint = suggest(key, sorted(survey.keys))
            _report(f"{top / NAME} names {key!r}, which is not there. {hint}")
        if survey.unread:
            more = f" and {len(survey.unread) - 1:,} like it" if survey.unread[1:] else ""
            _report(f"Left out: {top / survey.unread[0]}{more}. Save as JPEG, PNG, glTF or OBJ.")
        paths = [path for paths in survey.files.values() for path in paths]
        # Models and scenes come first, to learn which pictures are only their textures.
        textures: set[str] = set()
        token = images_read.set(textures)
        try:
            for path in (path for path in paths if path.suffix.lower() not in PICTURES):
                self._take(path)
        finally:
            images_read.reset(token)
        for path in (path for path in paths if path.suffix.lower() in PICTURES):
            is_listed = key_of(str(path)) in self._said.listed
            if is_listed or os.path.realpath(top / path) not in textures:
                self._take(path)

        if not (self._plinths or self._frames or self._worlds):
            hint = f" To run its .py files, list them in {NAME}." if survey.unlisted else ""
            raise FileError(f"{top}: it has no model or picture that can be shown.{hint}")
        title = self._said.rooms.get("", RoomLabel()).title or _title_of(top.resolve().name)
        rooms = [room for folder in survey.files for room in self._rooms(folder, title)]
        return Museum(rooms, name=title)

    def _take(self, path: Path) -> None:
        given = self._said.exhibits.get(key_of(str(path)), ExhibitLabel())
        label = replace(given, title=given.title or _title_of(path.stem))
        whole = self._top / path
        name = printable(path.name)
        try:
            if path.suffix.lower() in PICTURES:
                pixels = _on_paper(read_image(whole, upright=True, largest=_PICTURE_SIDE))
                if label.turn % 90:
                    _report(f"{whole}: a picture can turn only by quarters, such as 90.")
                pixels = np.rot90(pixels, round(label.turn / 90))
                height, width = pixels.shape[:2]
                picture = Texture(pixels, wrap="clamp")
                self._frames[path] = exhibits.in_frame(picture, (width, height), label, name)
            elif path.suffix.lower() in READERS:
                model = upright(load(whole), label.up or self._up)
                turn = label.turn + _THREE_QUARTER_VIEW
                self._plinths[path] = exhibits.on_plinth(model, label, name, turn)
            elif path.suffix.lower() == ".py":
                self._take_scene(path, run_scene_file(whole), label, name)
            else:
                raise FileError("It is not a model, a picture or a scene file.")
        except EnfiladeError as error:
            place = "" if path.name in str(error) else f"{whole}: "
            _report(f"{place}{as_sentence(error)} It is left out.")

    def _take_scene(
        self, path: Path, scene: Scene | flat.Scene | Node, label: ExhibitLabel, name: str
    ) -> None:
        if isinstance(scene, Museum):
            raise SceneError("A Museum cannot be an exhibit. Give each of its rooms a file.")
        # `settings_of` raises if this file and an earlier one give one name to different sliders.
        own = tuple(Expr("input", (), 1, setting) for setting in settings_of(scene))
        settings_of((*self._settings, *own))
        if isinstance(scene, flat.Scene):
            screen = flat.Screen(scene, (640, 400))
            self._frames[path] = exhibits.in_frame(screen, screen.size, label, name)
        elif isinstance(scene, Scene) and (label.room or isinstance(scene, Room) or scene.portals):
            given = self._said.exhibits.get(key_of(str(path)), label).title
            self._worlds[path] = scene.named(self._unique(given or scene.name or label.title))
        else:
            things = [scene] if isinstance(scene, Node) else scene.nodes
            model = exhibits.finite(things)
            self._plinths[path] = exhibits.on_plinth(model, label, name, label.turn)
        self._settings += own

    def _rooms(self, folder: Path, title: str) -> Iterator[Scene]:
        paths = self._survey.files[folder]
        is_top = folder == Path()
        label = self._said.rooms.get(key_of(str(folder)), RoomLabel())
        plinths = [self._plinths[path] for path in paths if path in self._plinths]
        frames = [self._frames[path] for path in paths if path in self._frames]
        if is_top and not (plinths or frames):  # the entrance shows a taste of the rest
            plinths = sorted(self._plinths.values(), key=_detail)[-4:]
            frames = list(self._frames.values())[:2]
        needed = math.ceil(max(len(plinths), len(frames)) / CAPACITY)
        if is_top:
            needed = max(needed, 1)
        name = title if is_top else (label.title or _title_of(folder.name))
        chosen_walls = label.walls or self._said.rooms.get("", label).walls
        for number in range(needed):
            walls = chosen_walls or WALLS[len(self._names) % len(WALLS)]
            is_first = number == 0
            yield gallery(
                self._unique(name),
                _share(plinths, number, needed),
                _share(frames, number, needed),
                label if is_first else RoomLabel(),
                walls,
                is_entrance=is_top and is_first,
            )
        yield from (self._worlds[path] for path in paths if path in self._worlds)

    def _unique(self, name: str) -> str:
        free, number = name, 1
        while free in self._names:
            number += 1
            free = f"{name} {number}"
        self._names.add(free)
        return free


def _share(things: list[Group], number: int, rooms: int) -> list[Group]:
    """What one room gets of things that are spread evenly over several."""
    return things[len(things) * number // rooms : len(things) * (number + 1) // rooms]


def _on_paper(pixels: Array) -> Array:
    """What is transparent shows white paper; or dark, if the drawing itself is all but white."""
    alpha = pixels[..., 3:] / np.float32(255)
    if alpha.min() == 1:
        return pixels
    is_nearly_white = (pixels[..., :3] * alpha).mean() > 225 * alpha.mean()
    paper = 40 if is_nearly_white else 255
    return (paper + (pixels[..., :3] - np.float32(paper)) * alpha).round().astype(np.uint8)


def _detail(exhibit: Group) -> int:
    """A rank: more triangles are better, until showing them a second time would be slow."""
    shapes = (leaf.shape for leaf, _ in leaves([exhibit]) if isinstance(leaf, Object))
    count = sum(len(shape.faces) for shape in shapes if isinstance(shape, Mesh))
    return count if count < 100_000 else -count


def _title_of(name: str) -> str:
    """From "old_town-2" to "Old town 2"."""
    words = printable(re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name)) or "Untitled"
    return words[0].upper() + words[1:]


def _report(problem: str) -> None:
    warnings.warn(problem, ModelWarning, stacklevel=2)
