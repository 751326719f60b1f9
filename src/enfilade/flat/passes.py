"""A 2D renderer as plain data: commands that start a picture, add to it, and finish it."""

import math
from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat import spectra
from enfilade.flat.layout import FlatTable
from enfilade.flat.rounds import FULL_BOUNCES, MOST_BOUNCES, fixed_rounds
from enfilade.gpu.descriptors import (
    WORKGROUP,
    BindGroup,
    Buffer,
    Command,
    ComputePipeline,
    Copy,
    Dispatch,
    Draw,
    RenderPass,
    RenderPipeline,
    Resource,
    View,
)
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.live.animation import AnimatedTable
from enfilade.maths.values import symbol
from enfilade.scene.color import DISPLAYS
from enfilade.scene.effects import PIXEL
from enfilade.shading.inputs import Inputs, function
from enfilade.shading.rows import WIDTH, height_for, rows_texture, texture_of

SAMPLINGS = ("uniform", "stratified", "low-discrepancy")
VIEWS = ("normal", "distance")
RAYS_A_SAMPLE = 4096
_LANES = 8  # threads that share the drawing of one ray's segments
BUFFER_SIDE = 384  # cells, over the picture
_MOST_WORK = 20_000_000  # operations of one thread, which take a GPU a good part of a second
_SCAN_LINES = 64  # in each of three directions, from which a piece's area is found
SEGMENT = np.dtype(  # the same as Segment in segments.wgsl
    [
        ("start", "f4", 2),
        ("direction", "f4", 2),
        ("light", "f4", 3),
        ("length", "f4"),
        ("absorption", "f4", 3),
        ("wavelength", "f4"),
    ]
)
PATH = np.dtype(  # what is read of Path in paths.wgsl
    {"names": ["vertex", "count"], "formats": ["2f4", "u4"], "offsets": [80, 92], "itemsize": 96}
)


@dataclass(frozen=True)
class Options:
    renderer: str
    bounces: int | None = None  # None follows light until it is gone, or trapped
    sampling: str = "low-discrepancy"
    positions: int = 1  # in each pixel, for the samplings that must know
    directions: int = 1  # from each of those
    distance_buffer: bool | None = None  # None is where it wins
    show: str | None = None
    rays: int = RAYS_A_SAMPLE  # in each pass of `scatter`


class Passes:
    """`pixels` is the most that a picture will have. `job` says what of the scene it shows.

    No round of `scatter` in which every ray takes part may have over `longest_round` bounces.
    """

    def __init__(
        self,
        flat: FlatTable,
        inputs: Inputs,
        options: Options,
        pixels: int,
        job: Array | None = None,
        longest_round: int = FULL_BOUNCES,
    ) -> None:
        self._flat, self._options, self._inputs = flat, options, inputs
        self._table = AnimatedTable(flat.table, inputs)
        self.job = Buffer("UNIFORM", 64, job)
        self.sums = Buffer("STORAGE|COPY_SRC", 16 * pixels)
        self.status = Buffer("STORAGE|COPY_SRC", 16)
        self.table = self._table.buffer
        is_scatter = options.renderer == "scatter"
        rays = options.rays if is_scatter else 1
        bounces = options.bounces or MOST_BOUNCES
        # Where a thread follows its ray to the end, it must not take so long that the GPU is reset.
        affordable = min(max(_MOST_WORK // flat.operations_a_bounce, FULL_BOUNCES - 1), bounces)
        self._fixed_bounces = (options.bounces or affordable) if flat.has_bounces else 0
        segments = min(longest_round, bounces + 1) * rays
        self.segments = Buffer("STORAGE|COPY_SRC", SEGMENT.itemsize * segments)
        self.paths = Buffer("STORAGE|COPY_SRC", PATH.itemsize * rays)
        self.given = rows_texture(rays)

        # The buffer pays for a long formula. A fractal's is slow only where it cannot help.
        asked = options.distance_buffer
        self._is_buffered = flat.has_long_formulas if asked is None else asked
        is_simple = not (is_scatter or options.show or flat.has_loops or flat.has_bounces)
        self.at_once = math.gcd(options.positions * options.directions, 8) if is_simple else 1
        self._cells = rows_texture(BUFFER_SIDE**2 if self._is_buffered else 1)
        self._cells_out = Buffer("STORAGE|COPY_SRC", 16 * WIDTH * height_for(BUFFER_SIDE**2))
        self._resources: dict[str, Resource] = {
            "inputs": inputs.buffer,
            "table": self._table.rows,
            "field_rows": texture_of(flat.fields.rows),
            "job": self.job,
            "sums": self.sums,
            "status": self.status,
            "segments": self.segments,
            "paths": self.paths,
            "table_out": self.table,
            "strips": Buffer("STORAGE", 12 * _SCAN_LINES * max(len(flat.pieces), 1)),
            "given": self.given,
            "cells": self._cells,
            "cells_out": self._cells_out,
            "deposits": Buffer("STORAGE", 12 * pixels if is_scatter else 16),
            "fills": Buffer("STORAGE", 16 * pixels),
        }
        wavelength, kelvin = spectra.WAVELENGTH, symbol("@kelvin", 1)
        planck = spectra.planck(wavelength, maths.max(kelvin, 800))
        self._code = (
            inputs.declaration()
            + flat.fields.wgsl(range(len(flat.fields.families)), inputs)
            + flat.code()
            + function("thirds", spectra.thirds(wavelength), [wavelength], {})
            + function("appearance", spectra.appearance(wavelength), [wavelength], {})
            + function("planck", planck, [wavelength, kelvin], {})
            + wgsl("shading/random", "flat/job", "flat/pieces", "flat/edges", "flat/things")
            + wgsl("flat/spectrum", "flat/optics", "flat/aim")
        )
        self._switches = constants(
            SHORTEST=spectra.BAND[0],
            LONGEST=spectra.BAND[1],
            BOUNCES=bounces if is_scatter else self._fixed_bounces,
            FULL_BOUNCES=FULL_BOUNCES,
            ENDS_WHEN_TRAPPED=options.bounces is None,
            SCAN_LINES=_SCAN_LINES,
            IS_BUFFERED=self._is_buffered,
            BUFFER_SIDE=BUFFER_SIDE,
            IS_SCATTER=is_scatter,
            RAYS=options.rays,
            LANES=_LANES,
        )
        self._pipelines: dict[tuple[str, ...], ComputePipeline] = {}
        self._groups: dict[tuple[ComputePipeline, Buffer | None], BindGroup] = {}

    def _kernel(self, threads: int, *parts: str, this_round: Buffer | None = None) -> Dispatch:
        if parts not in self._pipelines:
            code = shader(wgsl(*COMMON), self._code, self._switches, *parts)
            self._pipelines[parts] = ComputePipeline(code)
        pipeline = self._pipelines[parts]
        if (key := (pipeline, this_round)) not in self._groups:
            more = {"this_round": this_round} if this_round else {}
            self._groups[key] = pipeline.shader.bind(0, **self._resources, **more)
        return Dispatch(pipeline, (self._groups[key],), math.ceil(threads / WORKGROUP))

    def start(self, pixels: int, *, is_filled_in: bool = False) -> list[Command]:
        """Put things where the inputs have them, unless `table` is filled in; empty the picture."""
        copy = Copy(self.table, self._table.rows.texture, height_for(self._flat.table.size))
        commands: list[Command]
        commands = [copy] if is_filled_in else [step.command for step in self._table.steps()]
        if self._flat.has_overlaps:
            pieces = len(self._flat.pieces)
            commands.append(self._kernel(3 * _SCAN_LINES * pieces, wgsl("flat/scan")))
            commands += [self._kernel(pieces, wgsl("flat/areas")), copy]
        if self._is_buffered:
            commands.append(self._kernel(BUFFER_SIDE**2, wgsl("flat/fill_buffer")))
            commands.append(Copy(self._cells_out, self._cells.texture, height_for(BUFFER_SIDE**2)))
        return [*commands, self._kernel(pixels, wgsl("flat/start"))]

    def add(self, pixels: int) -> list[Command]:
        """`at_once` more samples for each pixel, or one more batch of rays."""
        options = self._options
        if options.show:
            switches = constants(VIEW=VIEWS.index(options.show))
            return [self._kernel(pixels, switches, wgsl("flat/inspect"))]
        if options.renderer == "gather":
            # The positions make a grid that is as nearly square as can be.
            widths = range(1, math.isqrt(options.positions) + 1)
            columns = max(width for width in widths if options.positions % width == 0)
            switches = constants(
                SAMPLING=SAMPLINGS.index(options.sampling),
                POSITIONS=options.positions,
                COLUMNS=columns,
                DIRECTIONS=options.directions,
                AT_ONCE=self.at_once,
            )
            return [self._kernel(pixels, switches, wgsl("flat/gather"))]
        commands: list[Command] = [self.emit()]
        for each in fixed_rounds(options.rays, self._fixed_bounces):
            this_round = Buffer.of(each.packed(), "STORAGE")
            commands += [self.follow(this_round, each.rays), self.draw(this_round, each.rays)]
        return [*commands, self.settle(pixels)]

    def emit(self, *, is_given: bool = False) -> Dispatch:
        """Start the `paths`: the `given` rays, or random ones."""
        code = wgsl("flat/contacts", "flat/paths", "flat/emit")
        return self._kernel(self._options.rays, constants(IS_GIVEN=is_given), code)

    def follow(
        self, this_round: Buffer, rays: int, *, is_given: bool = False, is_plain: bool = False
    ) -> Dispatch:
        """One round of the `paths` into `segments`. With `is_plain` they take no chances."""
        switches = constants(IS_GIVEN=is_given, IS_PLAIN=is_plain)
        code = wgsl("flat/contacts", "flat/paths", "flat/segments", "flat/follow")
        return self._kernel(rays, switches, code, this_round=this_round)

    def draw(self, this_round: Buffer, rays: int) -> Dispatch:
        code = wgsl("flat/paths", "flat/segments", "flat/deposits", "flat/draw")
        return self._kernel(rays * _LANES, code, this_round=this_round)

    def settle(self, pixels: int, *, is_last: bool = True) -> Dispatch:
        switches = constants(IS_LAST=is_last)
        return self._kernel(pixels, switches, wgsl("flat/deposits", "flat/settle"))

    def finish(self, target: View) -> RenderPass:
        """The picture as displayed, but in linear light."""
        scene = self._flat.scene
        light = PIXEL.color if scene.effect is None else maths.max(scene.effect, 0)
        if scene.display == "srgb":
            shown = maths.clamp(light)
        else:  # through the display's curve, and back through sRGB's
            shown = DISPLAYS[scene.display](light)
            shown = maths.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)
        names, declared = self._inputs.wgsl_names(), self._inputs.declaration()
        code = shader(
            wgsl(*COMMON, "live/screen", "flat/finish"),
            declared,
            function("shown", shown, PIXEL, names),
        )
        pipeline = RenderPipeline(code, [{"format": target.texture.format}])
        return RenderPass((Draw(pipeline, (code.bind(**self._resources),)),), target)


def job_for(
    height: float, whole: tuple[int, int], seed: int = 0, tile: tuple[int, ...] | None = None
) -> Array:
    """`Job` in job.wgsl, for a `tile` (left, top, width, height) of a picture."""
    left, top, *size = tile or (0, 0, *whole)
    pixel = height / whole[1]
    corner = pixel * (left - whole[0] / 2), pixel * (whole[1] / 2 - top)
    first_pixel = left + 16384 * top  # numbered as in `pixel_seed`, whatever the tiling
    floats = np.array([*corner, pixel * whole[0] / 2, height / 2, pixel, 0], np.float32)
    integers = np.array([*size, seed, first_pixel, 0, 0], np.uint32)
    return np.append(floats.view(np.uint32), integers)
