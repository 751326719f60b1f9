"""A folder as a museum: a room for each subfolder, and more as they fill.

The files that `survey` chose are loaded, made into exhibits and spread over rooms. A broken file is
left out with a warning, so that one does not spoil the rest.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from enfilade import flat
from enfilade.arrays import Array
from enfilade.building.lettering import gathering_missing_letters, printable
from enfilade.building.museum import Museum
from enfilade.building.room import Room
from enfilade.collection import exhibits
from enfilade.collection.galleries import CAPACITY, WALLS, gallery
from enfilade.collection.manifest import NAME, Label, key_of
from enfilade.collection.scene_files import run_scene_file
from enfilade.collection.survey import surveyed
from enfilade.collection.titles import title_of
from enfilade.errors import EnfiladeError, FileError, ModelWarning, SceneError, as_sentence
from enfilade.extract.studio import studio, upright
from enfilade.io.models import load
from enfilade.maths.expression import Expr
from enfilade.paths import FileRead, hiding, real
from enfilade.scene.image_files import read_image
from enfilade.scene.mesh import Mesh
from enfilade.scene.nodes import Group, Node, Object, leaves
from enfilade.scene.origins import made_from, origin_of
from enfilade.scene.scene import Scene, settings_of
from enfilade.scene.texture import CompressedTexture

_PICTURE_SIDE = 1536  # pixels
_THREE_QUARTER_VIEW = -25  # degrees by which a model is turned on its plinth


def museum_of(top: Path, up: str) -> Museum:
    with gathering_missing_letters():
        return _FolderMuseum(top, up).museum()


class _ManifestError(FileError):
    """The manifest asks for something that cannot be done with an exhibit."""


class _FolderMuseum:
    def __init__(self, top: Path, up: str) -> None:
        self._top, self._up = top, up
        self._survey = surveyed(top)
        self._manifest = self._survey.manifest
        self._names: set[str] = set()
        self._settings: list[Expr] = []
        self._plinths: dict[Path, Group] = {}
        self._frames: dict[Path, Group] = {}
        self._scenes: dict[Path, Scene] = {}

    def museum(self) -> Museum:
        top, survey = self._top, self._survey
        for note in survey.notes:
            _report(note)
        paths = [path for paths in survey.exhibits.values() for path in paths]
        # Models and scenes come first, to learn which pictures are only their textures.
        textures: set[Path] = set()
        with hiding(survey.is_hidden):
            for path in (path for path in paths if survey.kinds[path] != "picture"):
                if exhibit := self._add(path):
                    textures |= origin_of(exhibit).files
        for path in (path for path in paths if survey.kinds[path] == "picture"):
            if key_of(str(path)) in self._manifest.listed or real(top / path) not in textures:
                self._add(path)

        if not (self._plinths or self._frames or self._scenes):
            has_programs = "scene file" in survey.kinds.values()
            hint = f" To run its .py files, list them in {NAME}." if has_programs else ""
            raise FileError(f"{top}: it has no model or picture that can be shown.{hint}")
        title = self._label(Path(), real(top).name).title
        rooms = [room for folder in survey.exhibits for room in self._rooms(folder, title)]
        return Museum(rooms, name=title)

    def _label(self, path: Path, name: str) -> Label:
        """With the title that was given, or else one from its name."""
        label = self._manifest.label(path)
        return replace(label, title=label.title or title_of(name))

    def _add(self, path: Path) -> Group | Scene | None:
        """Make a file into an exhibit. One that is broken is left out, with a warning."""
        file, kind = self._top / path, self._survey.kinds[path]
        has_suffix = path.suffix[1:2].isalpha() or kind != "picture"  # unlike "Lisbon 2024.05"
        label = self._label(path, path.stem if has_suffix else path.name)
        name = printable(path.name)
        try:
            if kind == "picture":
                self._add_picture(path, label, name)
            elif kind == "model":
                self._add_model(path, label, name)
            else:
                self._add_scene(path, run_scene_file(file), label, name)
        except _ManifestError:
            raise
        except EnfiladeError as error:
            place = "" if path.name in str(error) else f"{file}: "
            _report(f"{place}{as_sentence(error)} It is left out.")
            return None
        exhibit = self._plinths.get(path) or self._frames.get(path) or self._scenes[path]
        return made_from(exhibit, [FileRead(real(file), file.absolute())])  # it may be a link

    def _add_picture(self, path: Path, label: Label, name: str) -> None:
        file = self._top / path
        pixels = _on_paper(read_image(file, upright=True, largest=_PICTURE_SIDE).srgb)
        if label.turn % 90:
            _report(f"{file}: a picture can turn only by quarters, such as 90.")
        pixels = np.rot90(pixels, round(label.turn / 90))
        height, width = pixels.shape[:2]
        picture = CompressedTexture(pixels)
        self._frames[path] = exhibits.in_frame(picture, (width, height), label, name)

    def _add_model(self, path: Path, label: Label, name: str) -> None:
        model = upright(load(self._top / path), label.up or self._up)
        if label.room:
            turned = Group(model, rotation=(0, label.turn, 0)).fitted(2)
            self._scenes[path] = studio(turned, "y").named(self._unique(label.title))
        else:
            turn = label.turn + _THREE_QUARTER_VIEW
            self._plinths[path] = exhibits.model_on_plinth(model, label, name, turn)

    def _add_scene(
        self, path: Path, scene: Scene | flat.Scene | Node, label: Label, name: str
    ) -> None:
        if isinstance(scene, Museum):
            raise SceneError("A Museum cannot be an exhibit. Give each of its rooms a file.")
        # `settings_of` raises if this file and an earlier one give one name to different sliders.
        own = tuple(Expr("input", (), 1, setting) for setting in settings_of(scene))
        settings_of((*self._settings, *own))
        if label.room and isinstance(scene, Node):
            scene = Scene(scene)
        if isinstance(scene, flat.Scene):
            self._refuse(path, label.settings, "a 2D scene")
            screen = flat.Screen(scene, (640, 400))
            self._frames[path] = exhibits.in_frame(screen, screen.size, label, name)
        elif isinstance(scene, Scene) and (label.room or isinstance(scene, Room) or scene.portals):
            self._refuse(path, label.settings - {"room"}, "a scene behind a door")
            title = label.title if self._manifest.label(path).title else scene.name or label.title
            self._scenes[path] = scene.named(self._unique(title))
        else:
            things = [scene] if isinstance(scene, Node) else scene.nodes
            model = upright(exhibits.finite(things), label.up or "y")
            self._plinths[path] = exhibits.on_plinth(model, label, name, label.turn)
        self._settings += own

    def _refuse(self, path: Path, keys: set[str], kind: str) -> None:
        if keys:
            file = self._manifest.files[key_of(str(path))]
            raise _ManifestError(
                f"{file} gives {str(path)!r} `{min(keys)}`, which {kind} cannot have."
            )

    def _rooms(self, folder: Path, title: str) -> Iterator[Scene]:
        paths = self._survey.exhibits[folder]
        is_top = folder == Path()
        plinths = [self._plinths[path] for path in paths if path in self._plinths]
        frames = [self._frames[path] for path in paths if path in self._frames]
        if is_top and not (plinths or frames):  # the entrance shows a taste of the rest
            plinths = sorted(self._plinths.values(), key=_detail)[-4:]
            frames = list(self._frames.values())[:2]
        needed = max(math.ceil(max(len(plinths), len(frames)) / CAPACITY), is_top)
        for number in range(needed):
            label = self._label(folder, title if is_top else folder.name)
            chosen_walls = label.walls or self._manifest.label("").walls
            is_first = number == 0
            yield gallery(
                walls=chosen_walls or WALLS[len(self._names) % len(WALLS)],
                name=self._unique(title if is_top else label.title),
                plinths=_portion(plinths, number, needed),
                pictures=_portion(frames, number, needed),
                label=label if is_first else Label(),
                is_entrance=is_top and is_first,
            )
        yield from (self._scenes[path] for path in paths if path in self._scenes)

    def _unique(self, name: str) -> str:
        free, number = name, 1
        while free in self._names:
            number += 1
            free = f"{name} {number}"
        self._names.add(free)
        return free


def _portion(things: list[Group], number: int, rooms: int) -> list[Group]:
    """One room's part of some exhibits that are spread evenly over several."""
    return things[len(things) * number // rooms : len(things) * (number + 1) // rooms]


def _on_paper(pixels: Array) -> Array:
    """Composite over white paper; or over dark, if the drawing itself is all but white."""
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


def _report(problem: str) -> None:
    warnings.warn(problem, ModelWarning, stacklevel=2)
