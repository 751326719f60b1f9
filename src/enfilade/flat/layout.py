"""A 2D scene as the table that its shaders read; see `wgsl/things.wgsl`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from enfilade import maths, sdf
from enfilade.arrays import length
from enfilade.errors import SceneError
from enfilade.flat import spectra
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.scene import Object, Scene
from enfilade.gpu.shaders import constants, generated
from enfilade.maths.expression import Expr, Scalar, lift
from enfilade.maths.table import Layout, Table
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.sdf import meshing, probing
from enfilade.sdf.parts import Part
from enfilade.shading.fields import Fields

MOST_PIECES = 1000
_MOST_TARGETS = 20  # circles at which rays are aimed; see aim.wgsl
_RUN = 32  # pieces that are sifted together, with a bit of a u32 for each
_HORIZON = 12  # an endless field ends at so many times the picture's height
BEAM, GLOW, AMBIENT = range(3)


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of an object's field, with a circle round it in the scene."""

    object: Object
    part: Part
    circle: Expr  # x, y and radius
    size: float  # its radius at the start
    area: float  # of its box, likewise
    horizon: float  # how far from its position it is cut off, if it is endless


def pieces_of(scene: Scene, start: dict[str, Any]) -> list[Piece]:
    """Where pieces overlap the earlier counts: so opaque ones come first, and then the smaller."""
    pieces = []
    for thing in scene.objects:
        field = thing.field
        boxes = (probing.box_at(part, start)[:, :2] for part in field.parts)
        horizon = np.inf
        if any(probing.is_endless(box).any() for box in boxes):
            horizon = _HORIZON * scene.height + evaluate(maths.length(thing.position), start)[0]
            field &= sdf.circle(horizon / lift(thing.scale))
        for part in field.parts if thing.material.is_opaque else [field.whole]:
            center, radius = _circle_round(part)
            turned = maths.rotate(center * thing.scale, maths.radians(thing.rotation))
            circle = maths.vec3(turned + thing.position, radius * thing.scale)
            sides = (part.high - part.low).xy * thing.scale
            size, *extents = evaluate(maths.vec3(circle.z, sides), start).tolist()
            pieces.append(Piece(thing, part, circle, size, extents[0] * extents[1], horizon))
        if len(pieces) > MOST_PIECES:
            raise SceneError(f"A flat.Scene can have {MOST_PIECES:,} objects and parts of unions.")
    return sorted(pieces, key=lambda piece: (not piece.object.material.is_opaque, piece.area))


def _is_still(part: Part) -> bool:
    """Whether the point is its formula's only input."""
    return len(part.distance.inputs) == 1


def _circle_round(part: Part) -> tuple[Expr, Expr]:
    center, radius = (part.low + part.high).xy / 2, maths.length((part.high - part.low).xy) / 2
    if part.is_true and radius.is_constant and center.is_constant and _is_still(part):
        # Nothing of it is nearer to a far ring than its distance says.
        far, angles = 8 * float(radius), np.linspace(0, 2 * np.pi, 256, endpoint=False)
        ring = np.column_stack(
            [center.data + far * np.c_[np.cos(angles), np.sin(angles)], 0 * angles]
        )
        radius = maths.min(radius, far - meshing.distances(part, ring, {}).min())
    return center, radius * 1.002


def _heading(degrees: Scalar) -> Expr:
    """(cos, sin). A GPU's sine is good to only three digits, and only from −π to π."""
    return -maths.normalize(maths.rotate((1, 0), maths.radians(lift(degrees) % 360 - 180)))


def _worth(material: Material) -> int:
    """To a ray: most if it gives light, less if it passes light on, and least if it is black."""
    if material.glows:
        return 20
    return 1 if is_zero(material.color) else 6


class FlatTable:
    def __init__(self, scene: Scene, is_spectral: bool = False) -> None:
        """With `is_spectral`, rays have a wavelength even if nothing disperses them."""
        self.scene = scene
        start: dict[str, Any] = {**motion.setting_values(scene.settings, {}), "time": 0.0}
        self.pieces = pieces = pieces_of(scene, start)
        self._materials = materials = [piece.object.material for piece in pieces]
        self.is_spectral = is_spectral or any(
            m.abbe is not None and not m.is_opaque for m in materials
        )
        self.has_bounces = not all(is_zero(m.color) for m in materials)
        self.fields = Fields(list(dict.fromkeys(piece.part for piece in pieces)), start, 2)
        # A field's size sets how finely its edge is found. An endless one takes the picture's.
        for piece in pieces:
            if piece.horizon < np.inf:
                _, row = self.fields.places[piece.part]
                largest = scene.height / evaluate(lift(piece.object.scale), start)[0]
                self.fields.rows[row, 3] = np.clip(self.fields.rows[row, 3], -largest, largest)
        self._by_family = sorted(range(len(pieces)), key=self._family_of)

        layout = Layout()
        for piece in pieces:
            layout.add(*self._rows(piece))
        circles = (maths.vec4(pieces[n].circle, n) for n in self._by_family)
        self._numbers: dict[str, Any] = {"FIRST_CIRCLE": layout.add(*circles)}
        self._numbers["AMBIENT_ROW"] = layout.add(self._light(scene.ambient, 1))
        # What pixels show as it is, in RGB: the ambient light, and then each piece's glow.
        layout.add(spectra.as_row(scene.ambient, 1, is_spectral=False))
        glows = (spectra.as_row(m.emission, m.intensity, is_spectral=False) for m in materials)
        self._numbers["FIRST_GLOW"] = layout.add(*glows)
        self._numbers["OUTLINE_ROW"] = layout.add(maths.vec4(maths.vec3(scene.outlines), 0))
        self._section(layout, "DETECTOR", [detector.ends for detector in scene.detectors])
        far = self._farthest(start)
        self._section(layout, "TARGET", self._targets(far))
        self._section(layout, "LINE", self._lines())
        self.sources = self._sources(layout, far)
        self._section(layout, "SOURCE", self.sources)
        self._numbers["FAR"] = far
        self.table = Table.of(layout.cells)

    def _family_of(self, piece: int) -> int:
        return self.fields.places[self.pieces[piece].part][0]

    def _section(self, layout: Layout, name: str, rows: Sequence[Expr]) -> None:
        self._numbers |= {f"FIRST_{name}": layout.add(*rows), f"{name}_COUNT": len(rows)}

    def _light(self, light: spectra.Light, power: Any) -> Expr:
        return spectra.as_row(light, power, self.is_spectral)

    def _rows(self, piece: Piece) -> tuple[Expr, ...]:
        thing, m = piece.object, piece.object.material
        horizon = min(0.99 * piece.horizon, 1e30)
        slope = 0 if m.abbe is None else spectra.cauchy_slope(m.ior, m.abbe)
        return (
            maths.vec4(_heading(thing.rotation), thing.position),
            maths.vec4(thing.scale, self.fields.places[piece.part][1], m.is_opaque, horizon),
            maths.vec4(maths.clamp(maths.vec3(m.color)), maths.clamp(m.reflectivity)),
            self._light(m.emission, m.intensity),
            maths.vec4(maths.clamp(m.refractivity), m.ior, slope, maths.clamp(m.roughness)),
            maths.vec4(maths.max(maths.vec3(m.absorption), 0), 0),
        )

    def _farthest(self, start: dict[str, Any]) -> float:
        """A distance from the origin that nothing comes near to."""
        circles = [maths.vec4(piece.circle, 0) for piece in self.pieces]
        moments = [start | moment for moment in motion.moments_for(*circles)]
        seen = np.nan_to_num(motion.sample(circles, moments), posinf=0, neginf=0)
        reach = (length(seen[..., :2]) + seen[..., 2]).max(initial=2 * self.scene.height)
        return float(2 ** np.ceil(np.log2(2 * reach)))

    def _targets(self, far: float) -> list[Expr]:
        """Circles that together hold every piece, each with its worth to a ray."""
        worths = [_worth(material) for material in self._materials]
        order = sorted(range(len(worths)), key=lambda n: -worths[n] * self.pieces[n].size)
        targets = [maths.vec4(self.pieces[n].circle, worths[n]) for n in order]
        if len(targets) > _MOST_TARGETS:  # one circle round everything stands for the lesser ones
            targets[_MOST_TARGETS // 2 :] = [lift((0, 0, far, 3))]
        return targets

    def _lines(self) -> list[Expr]:
        lights = dict.fromkeys(
            m.emission for m in self._materials if isinstance(m.emission, spectra.Wavelength)
        )
        return [maths.vec4(light.nanometres) for light in lights if self.is_spectral]

    def _sources(self, layout: Layout, far: float) -> list[Expr]:
        """Each one's kind, its row, its piece, and about how much power it has."""

        def brightness(light: spectra.Light, power: Any) -> Expr:
            is_color = not isinstance(light, spectra.Wavelength | spectra.BlackBody)
            return maths.max(lift(power) * (maths.max(*maths.vec3(light)) if is_color else 1), 0)  # type: ignore[arg-type]

        sources = []
        for beam in self.scene.beams:
            row = layout.add(
                maths.vec4(beam.position, _heading(beam.rotation)),
                maths.vec4(beam.width, maths.radians(beam.spread), 0, 0),
                self._light(beam.color, beam.power),
            )
            sources.append(maths.vec4(BEAM, row, 0, brightness(beam.color, beam.power)))
        for number, (piece, m) in enumerate(zip(self.pieces, self._materials, strict=True)):
            if m.glows:
                part = piece.part
                is_convex = _is_still(part) and not part.is_wispy and probing.is_convex(part)
                row = layout.add(maths.vec4(piece.circle, is_convex))
                power = 4 * np.pi * piece.circle.z * brightness(m.emission, m.intensity)
                sources.append(maths.vec4(GLOW, row, number, power))
        if self.pieces and not is_zero(self.scene.ambient):
            width = np.clip(sum(piece.size for piece in self.pieces), self.scene.height / 10, far)
            power = 4 * np.pi * width * brightness(self.scene.ambient, 1)
            sources.append(maths.vec4(AMBIENT, 0, 0, power))
        return sources

    def code(self) -> str:
        """The table's constants, and the functions that go through all pieces, by family."""
        spans, first = [], 0
        for family, members in groupby(self._by_family, self._family_of):
            stop = first + len(list(members))
            spans.append((family, first, stop))
            first = stop

        def each(statement: str) -> list[str]:
            """A statement for every run, with its family and its (first, count) filled in."""
            lines = []
            for family, low, high in spans:
                if high - low <= _RUN:
                    lines.append(statement.format(f"{family}u, vec2u({low}u, {high - low}u)") + ";")
                else:
                    body = statement.format(f"{family}u, vec2u(n, min({high}u - n, {_RUN}u))")
                    lines.append(f"for (var n = {low}u; n < {high}u; n += {_RUN}u) {{ {body}; }}")
            return lines

        materials = self._materials
        return constants(
            **self._numbers,
            IS_SPECTRAL=self.is_spectral,
            HAS_MEDIA=not all(m.is_opaque for m in materials),
            HAS_OPAQUE=any(m.is_opaque for m in materials),
            HAS_ROUGHNESS=not all(is_zero(m.roughness) for m in materials),
            HAS_ABSORPTION=not all(is_zero(m.absorption) for m in materials),
            HAS_BOUNCES=self.has_bounces,
            HAS_OUTLINES=not is_zero(self.scene.outlines),
            HAS_GLOWS=any(m.glows for m in materials),
        ) + generated(
            "fn search(ray: Ray, span: vec2f) -> Found {",
            "var found = Found(span.y, NOTHING);",
            *each("found = nearer({}, ray, span.x, found)"),
            "return found; }",
            "fn medium_at(point: vec2f) -> u32 {",
            "var medium = NOTHING;",
            *each("medium = holder({}, point, medium)"),
            "return medium; }",
            "fn survey(point: vec2f) -> Survey {",
            "var so_far = Survey(NOTHING, NOWHERE);",
            *each("so_far = surveyed({}, point, so_far)"),
            "return so_far; }",
        )
