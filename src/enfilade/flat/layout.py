"""A 2D scene packed for the shaders: a table of rows of four numbers, and some generated WGSL.

The table holds each primitive's shape, material and bounding circle, the thin lenses, the overlay,
the targets of importance sampling, and the sources of light. Its cells are expressions, so motion
compiles nothing. The code says where each section begins and which features the scene uses, so that
the compiler drops the rest. `wgsl/primitives.wgsl` unpacks the rows.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import length
from enfilade.caching import cached_property
from enfilade.flat import precision, spectra
from enfilade.flat.materials import Material, is_zero
from enfilade.flat.overlay import Overlay
from enfilade.flat.primitives import Primitive, heading_of, is_static, primitives_of
from enfilade.flat.scene import Scene
from enfilade.flat.things import ThinLens, ThinMirror
from enfilade.gpu.shaders import constants, generated
from enfilade.maths.expression import Expr, lift
from enfilade.maths.table import Layout, Table
from enfilade.maths.tape import Tape, evaluate
from enfilade.scene import motion
from enfilade.sdf import probing
from enfilade.sdf.parts import Part
from enfilade.shading.fields import Fields

_PRIMITIVE_ROWS = 7
_MAX_TARGETS = 20  # circles at which rays are aimed; see targets.wgsl
_GROUP = 32  # primitives that are culled together, with a bit of a u32 for each
_LONG_FORMULA = 500  # operations
_LENS_IMPORTANCE = 6  # as of glass
_HORIZON = 8192  # an unbounded field ends at so many times the size of everything else
BEAM, EMITTER, AMBIENT = range(3)


def _importance(material: Material) -> int:
    """To a ray: most if it gives light, less if it passes light on, and least if it is black."""
    if material.is_emissive:
        return 20
    return 1 if is_zero(material.color) else 6


def _rows_of(lens: ThinLens) -> tuple[Expr, Expr]:
    pose = maths.vec4(heading_of(lens.rotation), lens.position)
    return pose, maths.vec4(
        lens.power, lift(lens.diameter) / 2, lens.epsilon, isinstance(lens, ThinMirror)
    )


def _may_meet(circles: Sequence[Expr]) -> bool:
    """Whether any two overlap, or may move so as to."""
    if len(circles) < 2 or not all(circle.is_constant for circle in circles):
        return len(circles) > 1
    rows = np.array([circle.data for circle in circles])
    gaps = length(rows[:, None, :2] - rows[:, :2]) - rows[:, None, 2] - rows[:, 2]
    return bool(np.triu(gaps < 0, 1).any())


class FlatTable:
    """`table` holds the rows, and `code` gives the WGSL that goes with them."""

    def __init__(self, scene: Scene, is_spectral: bool = False) -> None:
        """With `is_spectral`, rays have a wavelength even if nothing disperses them."""
        self.scene = scene
        start: dict[str, Any] = {**motion.setting_values(scene.settings, {}), "time": 0.0}
        self.primitives = primitives = primitives_of(scene, start)
        self._materials = materials = [primitive.object.material for primitive in primitives]
        disperses = any(m.abbe is not None and not m.is_opaque for m in materials)
        self.is_spectral = is_spectral or disperses
        lenses = scene.thin_lenses
        self.has_ambient = bool(primitives or lenses) and not is_zero(scene.ambient)  # to disturb
        self.has_bounces = bool(lenses) or not all(is_zero(m.color) for m in materials)
        self._lens_circles = [
            maths.vec3(lens.position, 0.501 * lift(lens.diameter)) for lens in lenses
        ]
        self._sizes = [self._size(each) for each in primitives]
        self._sizes += [float(evaluate(circle.z, start)[0]) for circle in self._lens_circles]
        self.fields = Fields(list(dict.fromkeys(each.part for each in primitives)), start, 2)
        tapes = [family.tape for family in self.fields.families]
        self.has_loops = any(tape.iterations for tape in tapes)
        self.has_long_formulas = any(len(tape.steps) > _LONG_FORMULA for tape in tapes)
        self._by_family = sorted(range(len(primitives)), key=self._family_of)
        self._precisions: dict[Tape, precision.Precision] = {}

        # All that is finite lies within `near` of the origin, and nothing comes near to `far`.
        self._extent = self._farthest(start)
        near = max(self._extent, scene.height)
        horizon = _HORIZON * near
        self._has_unbounded = any(primitive.is_unbounded for primitive in primitives)
        far = 4 * (horizon if self._has_unbounded else near)

        layout = Layout()
        self._circles = []
        for each in primitives:
            epsilon, step, dilation = self._lengths(each)
            layout.add(*self._rows(each), maths.vec4(epsilon, step, dilation, 0))
            finite = maths.vec3(each.circle.xy, each.circle.z + 4 * epsilon)
            self._circles.append(lift((0, 0, 1.002 * horizon)) if each.is_unbounded else finite)
        circles = (maths.vec4(self._circles[n], n) for n in self._by_family)
        self._numbers: dict[str, Any] = {"FIRST_BOUNDS": layout.add(*circles)}
        self._numbers["AMBIENT_ROW"] = layout.add(self._light(scene.ambient, 1))
        # What pixels show as it is, in RGB: the ambient light, and then each primitive's emission.
        self._numbers["AMBIENT_RGB_ROW"] = layout.add(spectra.as_row(scene.ambient, 1, False))
        emissions = (spectra.as_row(m.emission, m.intensity, is_spectral=False) for m in materials)
        self._numbers["FIRST_EMISSION_RGB"] = layout.add(*emissions)
        self._numbers["FIRST_THIN_LENS"] = layout.add(
            *(r for lens in lenses for r in _rows_of(lens))
        )
        self.overlay = Overlay(scene, layout)
        self._section(layout, "TARGET", self._targets(far))
        self._section(layout, "LINE", self._spectral_lines())
        self.sources = self._sources(layout, far)
        self._section(layout, "SOURCE", self.sources)
        self._numbers["SIZE_ROW"] = layout.add(lift((scene.height, horizon, far, 0)))
        self.table = Table.of(layout.cells)

    @cached_property
    def has_overlaps(self) -> bool:
        """Whether two opaque primitives, or two clear ones, may ever share a place."""
        opaque = sum(m.is_opaque for m in self._materials)  # which come first
        return _may_meet(self._circles[:opaque]) or _may_meet(self._circles[opaque:])

    @property
    def operations_per_bounce(self) -> int:
        """Roughly what it costs to find one hit: some steps through each formula."""
        steps = (len(f.tape.steps) * (1 + f.tape.iterations) for f in self.fields.families)
        return 200 + 20 * sum(steps) + 30 * len(self._sizes)

    def _family_of(self, primitive: int) -> int:
        return self.fields.places[self.primitives[primitive].part][0]

    def _section(self, layout: Layout, name: str, rows: Sequence[Expr]) -> None:
        self._numbers |= {f"FIRST_{name}": layout.add(*rows), f"{name}_COUNT": len(rows)}

    def _light(self, light: spectra.Light, power: Any) -> Expr:
        return spectra.as_row(light, power, self.is_spectral)

    def _rows(self, primitive: Primitive) -> tuple[Expr, ...]:
        owner, m = primitive.object, primitive.object.material
        _, field_row = self.fields.places[primitive.part]
        cauchy_b = 0 if m.abbe is None else spectra.cauchy_b(m.ior, m.abbe)
        return (
            maths.vec4(primitive.heading, owner.position),
            maths.vec4(owner.scale, field_row, m.is_opaque, primitive.is_unbounded),
            maths.vec4(maths.clamp(maths.vec3(m.color)), maths.clamp(m.reflectivity)),
            self._light(m.emission, m.intensity),
            maths.vec4(maths.clamp(m.refractivity), m.ior, cauchy_b, maths.clamp(m.roughness)),
            maths.vec4(maths.max(maths.vec3(m.absorption), 0), primitive.part.has_filaments),
        )

    def _lengths(self, primitive: Primitive) -> tuple[Expr, Expr, Expr]:
        """Its epsilon in metres; its normal step and dilation in local units. See `precision`."""
        owner, extent = primitive.object, primitive.extent
        scale = maths.max(owner.scale, 1e-20)  # it may grow from nothing
        if primitive.is_unbounded:  # it has no size, and takes that of what lies round it
            size = min(self._extent or np.inf, self.scene.height)
            extent = maths.max(extent, size / scale)
        own = self._precision(primitive.part).epsilon * extent
        place = abs(maths.vec2(owner.position))
        epsilon = own * owner.scale + precision.ROUNDING * (place.x + place.y)
        depth = min(1e30, *(self._precision(part).depth for part in primitive.parts))
        dilation = maths.max(precision.MIN_DEPTH_IN_EPSILONS * epsilon / scale - depth, 0)
        step = own * (1.5 if primitive.part.has_filaments else precision.NORMAL_STEP_IN_EPSILONS)
        return epsilon, step, dilation

    def _precision(self, part: Part) -> precision.Precision:
        if part.tape not in self._precisions:
            self._precisions[part.tape] = precision.precision_of(part)
        return self._precisions[part.tape]

    def _farthest(self, start: dict[str, Any]) -> float:
        """How far from the origin the beams' slits, lenses and finite primitives ever are."""
        circles = [maths.vec4(primitive.circle, 0) for primitive in self.primitives]
        circles += [maths.vec4(circle, 0) for circle in self._lens_circles]
        circles += [maths.vec4(beam.position, beam.width, 0) for beam in self.scene.beams]
        moments = [start | moment for moment in motion.moments_for(*circles)]
        seen = np.nan_to_num(motion.sample(circles, moments), posinf=0, neginf=0)
        return float((length(seen[..., :2]) + seen[..., 2]).max(initial=0))

    def _size(self, primitive: Primitive) -> float:
        """For an unbounded primitive, about what matters of it."""
        return 10 * self.scene.height if primitive.is_unbounded else primitive.size

    def _targets(self, far: float) -> list[Expr]:
        """Circles that together hold every primitive and thin lens, each with its importance."""
        importances = [_importance(material) for material in self._materials]
        importances += [_LENS_IMPORTANCE] * len(self._lens_circles)
        circles = self._circles + self._lens_circles
        order = np.argsort(-np.multiply(importances, self._sizes), kind="stable")
        targets = [maths.vec4(circles[n], importances[n]) for n in order]
        if len(targets) > _MAX_TARGETS:  # one circle round everything stands for the lesser ones
            targets[_MAX_TARGETS // 2 :] = [lift((0, 0, far, 3))]
        return targets

    def _spectral_lines(self) -> list[Expr]:
        lines = (m.emission for m in self._materials if isinstance(m.emission, spectra.Wavelength))
        return [maths.vec4(line.nanometres) for line in dict.fromkeys(lines) if self.is_spectral]

    def _sources(self, layout: Layout, far: float) -> list[Expr]:
        """Each one's kind, its row, its primitive, and about how much power it has."""

        def brightness(light: spectra.Light, power: Any) -> Expr:
            if isinstance(light, spectra.Wavelength | spectra.BlackBody):
                return maths.max(power, 0)
            return maths.max(power * maths.max(*maths.vec3(light)), 0)

        sources = []
        for beam in self.scene.beams:
            row = layout.add(
                maths.vec4(beam.position, heading_of(beam.rotation)),
                maths.vec4(beam.width, maths.radians(beam.spread), 0, 0),
                self._light(beam.color, beam.power),
            )
            sources.append(maths.vec4(BEAM, row, 0, brightness(beam.color, beam.power)))
        for number, (primitive, m) in enumerate(zip(self.primitives, self._materials, strict=True)):
            if m.is_emissive:
                part = primitive.part
                is_convex = is_static(part) and not part.has_filaments and probing.is_convex(part)
                row = layout.add(maths.vec4(self._circles[number], is_convex))
                radius = self._size(primitive) if primitive.is_unbounded else primitive.circle.z
                power = 4 * np.pi * radius * brightness(m.emission, m.intensity)
                sources.append(maths.vec4(EMITTER, row, number, power))
        if self.has_ambient:
            width = np.clip(sum(self._sizes), self.scene.height / 10, far)
            power = 4 * np.pi * width * brightness(self.scene.ambient, 1)
            sources.append(maths.vec4(AMBIENT, 0, 0, power))
        return sources

    def code(self) -> str:
        """The table's constants, and the functions that go through all primitives, by family."""

        def each(statement: str) -> Iterator[str]:
            """A statement for every group, with its family and its (first, count) filled in."""
            high = 0
            for family, members in groupby(self._by_family, self._family_of):
                low, high = high, high + len(list(members))
                if high - low <= _GROUP:
                    yield statement.format(f"{family}u, vec2u({low}u, {high - low}u)") + ";"
                else:
                    body = statement.format(f"{family}u, vec2u(n, min({high}u - n, {_GROUP}u))")
                    yield f"for (var n = {low}u; n < {high}u; n += {_GROUP}u) {{ {body}; }}"

        materials = self._materials
        return constants(
            **self._numbers,
            **self.overlay.numbers,
            PRIMITIVE_ROWS=_PRIMITIVE_ROWS,
            PRIMITIVE_COUNT=len(materials),
            ROUNDING=precision.ROUNDING,
            IS_SPECTRAL=self.is_spectral,
            HAS_AMBIENT=self.has_ambient,
            HAS_FRACTALS=any(primitive.part.has_filaments for primitive in self.primitives),
            HAS_BEAMS=bool(self.scene.beams),
            HAS_UNBOUNDED=self._has_unbounded,
            HAS_CONTACTS=_may_meet(self._circles),
            HAS_OVERLAPS=self.has_overlaps,
            HAS_MEDIA=not all(m.is_opaque for m in materials),
            HAS_OPAQUE=any(m.is_opaque for m in materials),
            HAS_ROUGHNESS=not all(is_zero(m.roughness) for m in materials),
            HAS_ABSORPTION=not all(is_zero(m.absorption) for m in materials),
            HAS_BOUNCES=self.has_bounces,
            HAS_THIN_LENSES=bool(self._lens_circles),
            THIN_LENS_COUNT=len(self._lens_circles),
            HAS_EMITTERS=any(m.is_emissive for m in materials),
        ) + generated(
            "fn closest_hit_within(ray: Ray, span: vec2f) -> Hit {",
            "var hit = Hit(Crossing(span.y, vec2f(0.0), 1.0, NOWHERE), NONE, NOWHERE, NONE);",
            *each("hit = closest_hit_in_group({}, ray, span.x, hit)"),
            "return hit; }",
            "fn medium_beside(point: vec2f, direction: vec2f, epsilon: f32) -> u32 {",
            "var medium = NONE;",
            *each("medium = medium_in_group({}, point, direction, epsilon, medium)"),
            "return medium; }",
            "fn nearest_surface(point: vec2f) -> Nearest {",
            "var nearest = Nearest(NONE, NOWHERE, 0.0);",
            *each("nearest = nearest_in_group({}, point, nearest)"),
            "return nearest; }",
        )
