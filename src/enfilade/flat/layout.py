"""A 2D scene as the table that its shaders read; see `wgsl/pieces.wgsl`."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import length
from enfilade.flat import precision, spectra
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.pieces import Piece, heading_of, is_still, pieces_of
from enfilade.flat.scene import Scene
from enfilade.gpu.shaders import constants, generated
from enfilade.maths.expression import Expr, lift
from enfilade.maths.table import Layout, Table
from enfilade.maths.tape import Tape
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import Part
from enfilade.shading.fields import Fields

_PIECE_ROWS = 7
_MOST_TARGETS = 20  # circles at which rays are aimed; see aim.wgsl
_RUN = 32  # pieces that are sifted together, with a bit of a u32 for each
_LONG_FORMULA = 500  # operations
_HORIZON = 8192  # an endless field ends at so many times the size of everything else
BEAM, GLOW, AMBIENT = range(3)


def _worth(material: Material) -> int:
    """To a ray: most if it gives light, less if it passes light on, and least if it is black."""
    if material.glows:
        return 20
    return 1 if is_zero(material.color) else 6


def _power_of_two(at_least: float) -> float:
    """Shaders hold such a number, and are the same for scenes of about one size."""
    return float(2 ** np.ceil(np.log2(at_least)))


def _may_meet(circles: Sequence[Expr]) -> bool:
    """Whether any two overlap, or may move so as to."""
    if len(circles) < 2 or not all(circle.is_constant for circle in circles):
        return len(circles) > 1
    rows = np.array([circle.data for circle in circles])
    gaps = length(rows[:, None, :2] - rows[:, :2]) - rows[:, None, 2] - rows[:, 2]
    return bool(np.triu(gaps < 0, 1).any())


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
        tapes = [family.tape for family in self.fields.families]
        self.has_loops = any(tape.turns for tape in tapes)
        self.has_long_formulas = any(len(tape.steps) > _LONG_FORMULA for tape in tapes)
        self._by_family = sorted(range(len(pieces)), key=self._family_of)
        self._precisions: dict[Tape, precision.Precision] = {}

        # All that is finite lies within `near` of the origin, and nothing comes near to `far`.
        self._reach = self._farthest(start)
        near = _power_of_two(max(self._reach, scene.height))
        horizon = _HORIZON * near
        self._has_endless = any(piece.is_endless for piece in pieces)
        far = 4 * (horizon if self._has_endless else near)

        layout = Layout()
        self._circles = []
        for piece in pieces:
            nudge, step, growth = self._lengths(piece)
            layout.add(*self._rows(piece), maths.vec4(nudge, step, growth, 0))
            finite = maths.vec3(piece.circle.xy, piece.circle.z + 4 * nudge)
            self._circles.append(lift((0, 0, 1.002 * horizon)) if piece.is_endless else finite)
        circles = (maths.vec4(self._circles[n], n) for n in self._by_family)
        self._numbers: dict[str, Any] = {"FIRST_CIRCLE": layout.add(*circles)}
        self._numbers["AMBIENT_ROW"] = layout.add(self._light(scene.ambient, 1))
        # What pixels show as it is, in RGB: the ambient light, and then each piece's glow.
        layout.add(spectra.as_row(scene.ambient, 1, is_spectral=False))
        glows = (spectra.as_row(m.emission, m.intensity, is_spectral=False) for m in materials)
        self._numbers["FIRST_GLOW"] = layout.add(*glows)
        self._numbers["OUTLINE_ROW"] = layout.add(maths.vec4(maths.vec3(scene.outlines), 0))
        self._section(layout, "DETECTOR", [detector.ends for detector in scene.detectors])
        self._section(layout, "TARGET", self._targets(far))
        self._section(layout, "LINE", self._lines())
        self.sources = self._sources(layout, far)
        self._section(layout, "SOURCE", self.sources)
        self._numbers |= {"VIEW_SIZE": _power_of_two(scene.height), "HORIZON": horizon, "FAR": far}
        self.table = Table.of(layout.cells)

    @cached_property
    def has_overlaps(self) -> bool:
        """Whether two opaque pieces, or two clear ones, may ever share a place."""
        circles = list(zip(self._circles, self._materials, strict=True))
        return any(
            _may_meet([circle for circle, material in circles if material.is_opaque == kind])
            for kind in (True, False)
        )

    @property
    def operations_a_bounce(self) -> int:
        """Roughly what it costs to find one edge: some steps through each formula."""
        steps = (len(f.tape.steps) * (1 + f.tape.turns) for f in self.fields.families)
        return 200 + 20 * sum(steps) + 30 * len(self.pieces)

    def _family_of(self, piece: int) -> int:
        return self.fields.places[self.pieces[piece].part][0]

    def _section(self, layout: Layout, name: str, rows: Sequence[Expr]) -> None:
        self._numbers |= {f"FIRST_{name}": layout.add(*rows), f"{name}_COUNT": len(rows)}

    def _light(self, light: spectra.Light, power: Any) -> Expr:
        return spectra.as_row(light, power, self.is_spectral)

    def _rows(self, piece: Piece) -> tuple[Expr, ...]:
        thing, m = piece.object, piece.object.material
        slope = 0 if m.abbe is None else spectra.cauchy_slope(m.ior, m.abbe)
        return (
            maths.vec4(piece.heading, thing.position),
            maths.vec4(
                thing.scale, self.fields.places[piece.part][1], m.is_opaque, piece.is_endless
            ),
            maths.vec4(maths.clamp(maths.vec3(m.color)), maths.clamp(m.reflectivity)),
            self._light(m.emission, m.intensity),
            maths.vec4(maths.clamp(m.refractivity), m.ior, slope, maths.clamp(m.roughness)),
            maths.vec4(maths.max(maths.vec3(m.absorption), 0), piece.part.is_wispy),
        )

    def _lengths(self, piece: Piece) -> tuple[Expr, Expr, Expr]:
        """Its nudge, in metres; and its step and growth, in its own units. See `precision`."""
        thing, reach = piece.object, piece.reach
        scale = maths.max(thing.scale, 1e-20)  # a thing may grow from nothing
        if piece.is_endless:  # it has no size of its own, and takes that of what lies round it
            size = min(self._reach or np.inf, self.scene.height)
            reach = maths.max(reach, size / scale)
        own = self._precision(piece.part).nudge * reach
        place = abs(maths.vec2(thing.position))
        nudge = own * thing.scale + precision.ROUNDING * (place.x + place.y)
        depth = min(1e30, *(self._precision(part).depth for part in piece.parts))
        growth = maths.max(precision.LEAST_DEPTH_IN_NUDGES * nudge / scale - depth, 0)
        return nudge, own * (1.5 if piece.part.is_wispy else precision.STEP_IN_NUDGES), growth

    def _precision(self, part: Part) -> precision.Precision:
        if part.tape not in self._precisions:
            self._precisions[part.tape] = precision.precision_of(part)
        return self._precisions[part.tape]

    def _farthest(self, start: dict[str, Any]) -> float:
        """How far from the origin the beams' slits and the finite pieces ever are."""
        circles = [maths.vec4(piece.circle, 0) for piece in self.pieces]
        circles += [maths.vec4(beam.position, beam.width, 0) for beam in self.scene.beams]
        moments = [start | moment for moment in motion.moments_for(*circles)]
        seen = np.nan_to_num(motion.sample(circles, moments), posinf=0, neginf=0)
        return float((length(seen[..., :2]) + seen[..., 2]).max(initial=0))

    def _size(self, piece: Piece) -> float:
        """For an endless piece, about what matters of it."""
        return 10 * self.scene.height if piece.is_endless else piece.size

    def _targets(self, far: float) -> list[Expr]:
        """Circles that together hold every piece, each with its worth to a ray."""
        worths = [_worth(material) for material in self._materials]
        order = sorted(range(len(worths)), key=lambda n: -worths[n] * self._size(self.pieces[n]))
        targets = [maths.vec4(self._circles[n], worths[n]) for n in order]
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
                maths.vec4(beam.position, heading_of(beam.rotation)),
                maths.vec4(beam.width, maths.radians(beam.spread), 0, 0),
                self._light(beam.color, beam.power),
            )
            sources.append(maths.vec4(BEAM, row, 0, brightness(beam.color, beam.power)))
        for number, (piece, m) in enumerate(zip(self.pieces, self._materials, strict=True)):
            if m.glows:
                part = piece.part
                is_convex = is_still(part) and not part.is_wispy and probing.is_convex(part)
                row = layout.add(maths.vec4(self._circles[number], is_convex))
                radius = self._size(piece) if piece.is_endless else piece.circle.z
                power = 4 * np.pi * radius * brightness(m.emission, m.intensity)
                sources.append(maths.vec4(GLOW, row, number, power))
        if self.pieces and not is_zero(self.scene.ambient):
            width = np.clip(sum(map(self._size, self.pieces)), self.scene.height / 10, far)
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
            PIECE_ROWS=_PIECE_ROWS,
            PIECE_COUNT=len(materials),
            ROUNDING=precision.ROUNDING,
            IS_SPECTRAL=self.is_spectral,
            HAS_BEAMS=bool(self.scene.beams),
            HAS_ENDLESS=self._has_endless,
            HAS_CONTACTS=_may_meet(self._circles),
            HAS_OVERLAPS=self.has_overlaps,
            HAS_MEDIA=not all(m.is_opaque for m in materials),
            HAS_OPAQUE=any(m.is_opaque for m in materials),
            HAS_ROUGHNESS=not all(is_zero(m.roughness) for m in materials),
            HAS_ABSORPTION=not all(is_zero(m.absorption) for m in materials),
            HAS_BOUNCES=self.has_bounces,
            HAS_OUTLINES=not is_zero(self.scene.outlines),
            HAS_GLOWS=any(m.glows for m in materials),
        ) + generated(
            "fn search(ray: Ray, span: vec2f) -> Found {",
            "let none = Crossing(span.y, vec2f(0.0), 1.0, NOWHERE);",
            "var found = Found(none, NOTHING, NOWHERE, NOTHING);",
            *each("found = nearer({}, ray, span.x, found)"),
            "return found; }",
            "fn medium_beside(point: vec2f, way: vec2f, nudge: f32) -> u32 {",
            "var medium = NOTHING;",
            *each("medium = holder({}, point, way, nudge, medium)"),
            "return medium; }",
            "fn survey(point: vec2f) -> Survey {",
            "var so_far = Survey(NOTHING, NOWHERE, 0.0);",
            *each("so_far = surveyed({}, point, so_far)"),
            "return so_far; }",
        )
