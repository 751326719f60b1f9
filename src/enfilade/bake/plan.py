"""What is decided about a space's baked light before any ray is traced.

A render scene goes in. Out come the things that stand still, the grid round them, the atlas of
their lightmap, and the lights whose direct light is baked too. `Layers` then works out how the
light can follow time and sliders.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array, length
from enfilade.bake.atlas import Atlas, atlas_for
from enfilade.extract.baked_light import MAX_LAYERS, Grid
from enfilade.extract.bounding_boxes import moved_boxes, poses_at, swept
from enfilade.extract.render_scene import RenderScene
from enfilade.geometry.items import RenderItem, is_see_through
from enfilade.geometry.kinds import kind_of
from enfilade.maths import matrices
from enfilade.maths.expression import Expr, Input, lift, with_inputs
from enfilade.maths.tape import evaluate
from enfilade.scene import motion
from enfilade.scene.lights import Light
from enfilade.scene.materials import Emissive, Material, ShadowCatcher, varies_over_surface
from enfilade.scene.nodes import Node, Object, leaves
from enfilade.shading.lights import SUN, lamps, placed_lamp
from enfilade.shading.material_instances import MaterialInstance
from enfilade.shading.surface_means import mean_over_surface

CELLS = 24_000  # in a grid's core
CELLS_BESIDE_LIGHTMAP = 2_400  # where that has the walls, and the grid lights what is between them
TEXELS = 100_000  # in a lightmap
FROM_OUTSIDE = 0.2  # of CELLS and TEXELS, for a thing that is only looked at, as a model is
MAX_DIRECT_EMITTERS = 6  # as many as `live` makes lamps of
MAX_MOVING_BALLS = 8
_BROAD = 0.3  # of the core's width: an emitter this wide casts no shadow that the grid would blur
_FARTHEST = 16  # sizes of the view from its target, beyond which nothing is in the core
_AXES = np.concatenate([np.eye(3), -np.eye(3)])


def moves(item: RenderItem) -> bool:
    """With time, the visitor or a key. What only sliders move is baked where they have put it."""
    return _vary(item.motions)


def _vary(values: Sequence[Expr]) -> bool:
    given = (each for value in values for each in value.inputs)
    return any(not (each.is_slider or each.name.startswith(("@", "s."))) for each in given)


def still_items(scene: RenderScene) -> list[RenderItem]:
    """A thing that moved would leave its shadow behind. An emitter is kept, for its light."""
    return [
        item
        for item in scene.items
        if (_is_emitter(item) or not moves(item))
        and not isinstance(item.object.material, ShadowCatcher)
    ]


def moves_unlit(node: Node | Light) -> bool:
    """Whether it moves as a whole, and has no light of its own. A field's paint might have."""
    if not (isinstance(node, Node) and motion.depend_on_time([node.parent_from_local])):
        return False
    return all(
        isinstance(leaf, Object)
        and not (isinstance(leaf.material, Emissive) or kind_of(leaf.shape).is_implicit)
        for leaf, _ in leaves([node])
    )


def _is_emitter(item: RenderItem) -> bool:
    return all(isinstance(material, Emissive) for material in item.materials)


def _boxes(items: Sequence[RenderItem], scene: RenderScene) -> Array:
    poses = poses_at([item.render_from_mesh for item in items], [scene.start])
    return moved_boxes(poses, np.array([item.box for item in items]).reshape(-1, 2, 3))[0]


def layout_for(scene: RenderScene) -> tuple[Grid, Atlas | None]:
    """The lightmap is for what lies in the grid's core."""
    grid = _grid(scene, CELLS)
    is_inside = (np.abs(scene.eye - grid.center) < grid.half_core * grid.cell).all()
    share = 1 if is_inside or scene.has_openings else FROM_OUTSIDE
    items = [i for i in still_items(scene) if not (i.is_endless or i.is_plane or _is_emitter(i))]
    boxes = _boxes(items, scene)
    sides = np.ptp(boxes, axis=1)
    areas = (sides * np.roll(sides, 1, axis=1)).sum(axis=1)
    # Rounded, so that things of one size keep their order on every processor.
    order = np.argsort(-(areas / areas.max(initial=1e-300)).round(9), kind="stable")
    is_near = (np.abs(boxes - grid.center) < (grid.half_core + 1) * grid.cell).all(axis=(1, 2))
    largest = [items[n] for n in order if is_near[n]]
    atlas = atlas_for(largest, scene.start, round(share * TEXELS))
    is_covered = atlas and areas[[item in atlas.meshes for item in items]].sum() > 0.6 * areas.sum()
    return _grid(scene, CELLS_BESIDE_LIGHTMAP if is_covered else share * CELLS), atlas


def _grid(scene: RenderScene, cells: float) -> Grid:
    """Its core is round all things but the ground, and as much of that as they shade."""
    bounded = [item for item in still_items(scene) if not (item.is_endless or item.is_plane)]
    boxes, has_ground = _boxes(bounded, scene), len(bounded) < len(still_items(scene))
    order = np.argsort(-length(np.ptp(boxes, axis=1)), kind="stable").tolist()
    while len(order) > 1 and _is_ground(bounded[order[0]], boxes[order[0]], boxes[order[1:]]):
        order, has_ground = order[1:], True

    reach = scene.view_scale * np.array([[-1], [1]])
    core = swept(boxes[order]) if order else scene.target + reach
    if any(item.is_endless and not item.is_plane for item in scene.items):
        core = swept(np.array([core, scene.target + reach]))
    core = core.clip(*scene.target + _FARTHEST * reach)
    sides = np.ptp(core, axis=0)
    sides = np.maximum(sides, 0.1 * (sides.max() or scene.view_scale))
    sides += has_ground * 0.5 * sides.min()
    cell = float(sides.prod() / cells) ** (1 / 3)
    return Grid(core.mean(axis=0), cell, np.ceil(sides / cell + 0.5) / 2)


def _is_ground(item: RenderItem, box: Array, others: Array) -> bool:
    """Whether it is flat or a ball, and far larger than the other things, which stand out of it."""
    sides, rest = np.ptp(box, axis=0), swept(others)
    thin = int(sides.argmin())
    stands_out = rest[1, thin] > box[1, thin] or rest[0, thin] < box[0, thin]
    if item.object.shape.is_ball:
        return bool(sides.max() > 4 * np.ptp(rest, axis=0).max())
    is_wide = sides.max() > 1.5 * np.ptp(rest, axis=0).max()
    return bool(is_wide and stands_out and sides[thin] < 0.15 * sides.max())


def baked_emitters(scene: RenderScene, grid: Grid) -> frozenset[RenderItem]:
    """The still ones that ask for it or are broad, and all but the strongest of the rest."""
    emitters = [item for item in scene.items if _is_emitter(item)]
    if not emitters:
        return frozenset()
    sides = np.sort(np.ptp(_boxes(emitters, scene), axis=1), axis=1)
    widths = np.sqrt(sides[:, 1] * sides[:, 2])
    is_broad = widths > _BROAD * np.median(2 * grid.half_core * grid.cell)
    is_broad |= [item.is_endless or item.is_plane for item in emitters]
    is_broad |= [getattr(item.object.material, "baked", False) for item in emitters]
    is_still = np.array([not moves(item) for item in emitters])

    radiances = [evaluate(_glow(item, scene), scene.start).sum() for item in emitters]
    powers = np.where(is_still, widths**2 * radiances, np.inf)
    direct = [n for n in np.argsort(-powers, kind="stable") if not (is_broad & is_still)[n]]
    is_still[direct[:MAX_DIRECT_EMITTERS]] = False
    return frozenset(item for item, is_baked in zip(emitters, is_still, strict=True) if is_baked)


def baked_lamps(scene: RenderScene) -> list[tuple[Light, Expr]]:
    """Those that ask for it, and stand still."""

    def is_baked(light: Light, matrix: Expr) -> bool:
        lamp = placed_lamp(light, matrix, scene.frame.unit)
        is_still = not _vary([lamp.position, lamp.direction])
        return getattr(light, "baked", False) and lamp.shadows and is_still

    return [each for each in scene.lamps if is_baked(*each)]


def moving_balls(scene: RenderScene) -> list[Expr]:
    """For the largest moving things, the centre and radius of a ball that hides as much light.

    That is one of the same area, since a convex body's mean shadow is a quarter of that (Cauchy).
    """
    items = [item for item in scene.items if moves(item) and item.object.shadows]
    items = [
        i
        for i in items
        if not (i.is_endless or i.is_plane or any(map(_lets_light_by, i.materials)))
    ]
    sizes = length(np.ptp(_boxes(items, scene), axis=1))
    balls = []
    for item in (items[n] for n in np.argsort(-sizes, kind="stable")[:MAX_MOVING_BALLS]):
        sides, matrix = np.ptp(item.box, axis=0), item.render_from_mesh
        fill = 0.5  # its area, over that of its box
        if shared := item.render_mesh:
            area = shared.mesh.face_areas().sum() / shared.frame.unit**2
            fill = min(area / max(2 * sides @ np.roll(sides, 1), 1e-300), 1)
        a, b, c = (maths.length(matrices.transform_vector(matrix, edge)) for edge in np.diag(sides))
        radius = maths.sqrt(fill * (a * b + b * c + c * a) / maths.tau)
        balls.append(maths.vec4(matrices.transform_point(matrix, item.box.mean(axis=0)), radius))
    return balls


def _lets_light_by(material: Material) -> bool:
    return is_see_through(material) or isinstance(material, Emissive | ShadowCatcher)


def _glow_name(material: MaterialInstance) -> str:
    return "color" if material.model in ("EMISSIVE", "UNLIT") else "emission"


def _glow(item: RenderItem, scene: RenderScene) -> Expr:
    material = MaterialInstance.of(item)
    glow = material.parameters.get(_glow_name(material), lift(0))
    return maths.vec3(mean_over_surface(glow, item, scene))


class Layers:
    """Light is linear in the *strengths* of its sources: their colours, times their intensities.

    So it is baked at a few `moments`, between which those differ most. At any other moment the
    strengths are a weighted sum of the strengths at those, and so is the light. For sliders that
    change anything else, the moments have the given `values`.
    """

    def __init__(
        self,
        scenes: Sequence[RenderScene],
        others: Sequence[Input],
        values: Mapping[str, Any],
        has_other_light: bool,
    ) -> None:
        """`others` are further settings that the light depends on, and `scenes` has its sources."""
        strengths, settings = [lift((1, 1, 1))] * has_other_light, set(others)
        for scene in scenes:
            for strength, rest in _parts(scene):
                strengths.append(maths.max(strength, 0))
                settings.update(motion.settings_in(rest))
        linear = [each for each in motion.settings_in(strengths) if each not in settings]
        start = scenes[0].start
        base = {**start, **{each.name: values[each.name] for each in settings}}
        base |= {each.name: each.default for each in linear}
        self.fixed = {each.name: base[each.name] for each in sorted(settings)}

        varying = [each for each in strengths if not each.is_constant]
        if len(varying) < len(strengths) and any(s.data.any() for s in strengths if s.is_constant):
            varying.append(lift((1, 1, 1)))
        self.moments = [base]
        self.weights: tuple[Expr, ...] = (lift((1, 1, 1)),)
        if any(each.inputs for each in varying):
            self._follow(varying, list(_candidates(base, linear, motion.depend_on_time(varying))))

    def _follow(self, strengths: list[Expr], candidates: list[dict[str, Any]]) -> None:
        sampled = motion.sample([maths.vec4(each, 0) for each in strengths], candidates)
        table = np.nan_to_num(sampled[..., :3], posinf=0).transpose(2, 0, 1)
        peaks = table.max(axis=(0, 1)).clip(1e-30)
        table = table / peaks  # (channels, moments, sources)
        chosen = _extremes(table)
        self.moments = [candidates[n] for n in chosen]
        inverse = np.linalg.pinv(table[:, chosen], 1e-3) / peaks[:, None]
        self.weights = tuple(
            sum((each * row for each, row in zip(strengths, layer, strict=True) if row.any()), 0)
            + lift((0, 0, 0))
            for layer in inverse.round(12).transpose(2, 1, 0)
        )


def _parts(scene: RenderScene) -> Iterator[tuple[Expr, list[Expr]]]:
    """For each thing, its strength as a source of light, and its other expressions."""
    for lamp in lamps(scene):
        place = [lamp.position, lamp.direction, lift(lamp.profile)]
        # A sun that moves is baked at one place, and dims as it sets.
        is_setting = lamp.kind == SUN and motion.depend_on_time([lamp.direction])
        yield lamp.color * (maths.max(-lamp.direction.y, 0) if is_setting else 1), place
    sky = with_inputs(scene.sky_light, {"@environment": lift((1, 1, 1))})
    yield maths.vec3(sum(with_inputs(sky, {"@direction": lift(axis)}) for axis in _AXES)), []

    items = still_items(scene)
    yield lift((0, 0, 0)), list(chain.from_iterable(item.motions for item in items))
    for item in {MaterialInstance.key(item): item for item in items}.values():
        material = MaterialInstance.of(item)
        rest = dict(material.parameters)
        glow = rest.pop(_glow_name(material), lift(0))
        is_steady = not (motion.settings_in([glow]) or motion.depend_on_time([glow]))
        if varies_over_surface(glow):  # a pattern that changes is not one source that is dimmed
            is_steady, rest["glow"] = True, glow
        is_dark = glow.is_constant and not glow.data.any()
        strength = maths.vec3(float(not is_dark) if is_steady else glow)
        yield strength, list(rest.values())


def _candidates(
    base: dict[str, Any], settings: Sequence[Input], is_timed: bool
) -> Iterator[dict[str, Any]]:
    """Moments to choose from: some times, and each setting turned up alone, or down alone."""
    ends = {s.name: (s[2], s[3]) if s.is_slider else (0.0, 1.0) for s in settings}
    lows, highs = ({name: pair[end] for name, pair in ends.items()} for end in (0, 1))
    choices = [{}, lows, highs, *(lows | {name: highs[name]} for name in ends)]
    choices += [highs | {name: lows[name]} for name in ends]
    yield from (base | choice for choice in choices)
    for time in motion.SOON + motion.LATER if is_timed else ():
        yield from (base | choice | {"time": time} for choice in choices[: 2 if ends else 1])


def _extremes(table: Array) -> list[int]:
    """The moments of which the others are mixtures, by successive projection (Araújo, 2001)."""
    totals = table.sum(axis=(0, 2))
    # A little is added to the divisor, so that of two that are alike the brighter is taken.
    rest = table / (totals + 0.05 * totals.max() + 1e-30)[:, None]
    chosen: list[int] = []
    while len(chosen) < MAX_LAYERS:
        sizes = (rest**2).sum(axis=(0, 2))
        if chosen and sizes.max() < 1e-4 * (table**2).sum(axis=(0, 2)).max() / totals.max() ** 2:
            break
        chosen.append(int(sizes.argmax()))
        if not sizes.any():
            break
        axis = rest[:, chosen[-1]] / length(rest[:, chosen[-1]]).clip(1e-9)[:, None]
        rest = rest - np.einsum("cms,cs,ct->cmt", rest, axis, axis)
    return chosen
