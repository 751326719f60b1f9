"""A 2D renderer as plain data: commands that start a picture, add to it, and finish it."""

import math
from dataclasses import dataclass

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.flat import spectra
from enfilade.flat.layout import FlatTable
from enfilade.gpu.descriptors import (
    WORKGROUP,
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
BOUNCES, MOST_BOUNCES = 200, 500
_LANES = 32  # threads that share the drawing of one ray's segments
BUFFER_SIDE = 384  # cells, over the picture
_SLOW_FORMULA = 500  # operations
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


@dataclass(frozen=True)
class Options:
    renderer: str
    bounces: int = BOUNCES
    sampling: str = "low-discrepancy"
    positions: int = 1  # in each pixel, for the samplings that must know
    directions: int = 1  # from each of those
    distance_buffer: bool | None = None  # None is where it wins
    show: str | None = None
    rays: int = RAYS_A_SAMPLE  # in each pass of `scatter`


class Passes:
    """`pixels` is the most that a picture will have. `job` says what of the scene it shows."""

    def __init__(
        self,
        flat: FlatTable,
        inputs: Inputs,
        options: Options,
        pixels: int,
        job: Array | None = None,
    ) -> None:
        self._flat, self._options, self._inputs = flat, options, inputs
        self._table = AnimatedTable(flat.table, inputs)
        self.job = Buffer("UNIFORM", 64, job)
        self.sums = Buffer("STORAGE|COPY_SRC", 16 * pixels)
        self.status = Buffer("STORAGE|COPY_SRC", 16)
        self.slots = options.bounces + 2  # segments for each ray
        self.segments = Buffer("STORAGE|COPY_SRC", SEGMENT.itemsize * self.slots * options.rays)
        self.given = rows_texture(options.rays)
        is_scatter = options.renderer == "scatter"

        has_loops = any(family.tape.turns for family in flat.fields.families)
        # The buffer pays for a long formula. A fractal's is slow only where it cannot help.
        is_slow = any(len(family.tape.steps) > _SLOW_FORMULA for family in flat.fields.families)
        self._is_buffered = is_slow if options.distance_buffer is None else options.distance_buffer
        is_simple = not (is_scatter or options.show or has_loops or flat.has_bounces)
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
            "given": self.given,
            "cells": self._cells,
            "cells_out": self._cells_out,
            "deposits": Buffer("STORAGE", 12 * pixels if is_scatter else 16),
            "fills": Buffer("STORAGE", 16 * pixels),
        }
        wavelength, kelvin = spectra.WAVELENGTH, symbol("@kelvin", 1)
        planck = spectra.planck(wavelength, maths.max(kelvin, 1))
        self._code = (
            inputs.declaration()
            + flat.fields.wgsl(range(len(flat.fields.families)), inputs)
            + flat.code()
            + function("thirds", spectra.thirds(wavelength), [wavelength], {})
            + function("appearance", spectra.appearance(wavelength), [wavelength], {})
            + function("planck", planck, [wavelength, kelvin], {})
            + wgsl("shading/random", "flat/job", "flat/things")
            + wgsl("flat/spectrum", "flat/optics", "flat/aim")
        )
        self._switches = constants(
            SHORTEST=spectra.BAND[0],
            LONGEST=spectra.BAND[1],
            BOUNCES=options.bounces,
            IS_BUFFERED=self._is_buffered,
            BUFFER_SIDE=BUFFER_SIDE,
            IS_SCATTER=is_scatter,
            RAYS=options.rays,
            LANES=min(self.slots, _LANES),
        )
        self._pipelines: dict[tuple[str, ...], Dispatch] = {}

    def _kernel(self, threads: int, *parts: str) -> Dispatch:
        if parts not in self._pipelines:
            code = shader(wgsl(*COMMON), self._code, self._switches, *parts)
            group = code.bind(**self._resources)
            self._pipelines[parts] = Dispatch(ComputePipeline(code), (group,), 0)
        kernel = self._pipelines[parts]
        return Dispatch(kernel.pipeline, kernel.groups, math.ceil(threads / WORKGROUP))

    def start(self, pixels: int) -> list[Command]:
        """Put things where the inputs have them, and empty the picture."""
        commands = [step.command for step in self._table.steps()]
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
        lanes = min(self.slots, _LANES)
        return [
            self.emit(),
            self._kernel(options.rays * lanes, wgsl("flat/segments", "flat/draw")),
            self._kernel(pixels, wgsl("flat/segments", "flat/settle")),
        ]

    def emit(self, *, is_given: bool = False, is_plain: bool = False) -> Dispatch:
        """Rays into `segments`: the `given` ones or random ones; `is_plain` takes no chances."""
        switches = constants(IS_GIVEN=is_given, IS_PLAIN=is_plain)
        return self._kernel(self._options.rays, switches, wgsl("flat/segments", "flat/emit"))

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
