"""The two 2D renderers as plain data: commands that start a picture, add to it and show it.

`gather` (path tracing) adds samples in one dispatch. `scatter` (light tracing) adds a batch of
paths in four kinds: emit, trace, splat and resolve. Nothing is run here, so the same commands serve
a GPU, the machine code of `cpu/`, the rasteriser's `Screen`s and the web page.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from enfilade import maths
from enfilade.arrays import Array
from enfilade.cpu.wgsl_types import numpy_type
from enfilade.flat import spectra
from enfilade.flat.bounces import FULL_BOUNCES, MAX_BOUNCES, fixed_ranges
from enfilade.flat.layout import FlatTable
from enfilade.gpu import descriptors as d
from enfilade.gpu.shaders import COMMON, constants, shader, wgsl
from enfilade.live.animation import AnimatedTable
from enfilade.maths.values import symbol
from enfilade.post.draws import STRAIGHT_AHEAD, draw_passes
from enfilade.post.passes import ImagePass
from enfilade.shading.inputs import Inputs, function
from enfilade.shading.rows import WIDTH, height_for, rows_texture, texture_of

SAMPLINGS = ("uniform", "stratified", "low-discrepancy")
VIEWS = ("normal", "distance")
RAYS_PER_BATCH = 4096
_LANES = 8  # threads that share the splatting of one path's segments
BUFFER_SIDE = 384  # cells, over the picture
_BUFFER_ROWS = height_for(BUFFER_SIDE**2)  # of the texture that holds them
_MAX_WORK = 20_000_000  # operations of one thread, which take a GPU a good part of a second
_SCANLINES = 64  # in each of three directions, from which a primitive's area is found
_STRUCTS = wgsl("flat/library", "flat/paths", "flat/segments")
SEGMENT, LIGHT_PATH = numpy_type(_STRUCTS, "Segment"), numpy_type(_STRUCTS, "LightPath")
JOB, STATUS = numpy_type(_STRUCTS, "Job"), numpy_type(_STRUCTS, "Status")


@dataclass(frozen=True)
class Options:
    renderer: str
    bounces: int | None = None  # None follows light until it is gone, or trapped
    sampling: str = "low-discrepancy"
    positions: int = 1  # in each pixel, for the samplings that must know
    directions: int = 1  # from each of those
    distance_buffer: bool | None = None  # None is where it wins
    show: str | None = None
    rays: int = RAYS_PER_BATCH  # in each pass of `scatter`


class Passes:
    """`pixels` is the most that a picture will have. `job` says what of the scene it shows.

    No range of bounces of `scatter` in which every path takes part may exceed `longest_range`.
    """

    def __init__(
        self,
        flat: FlatTable,
        inputs: Inputs,
        options: Options,
        pixels: int,
        job: Array | None = None,
        longest_range: int = FULL_BOUNCES,
    ) -> None:
        self._flat, self._options, self._inputs = flat, options, inputs
        self._table = AnimatedTable(flat.table, inputs)
        self.job = d.Buffer("UNIFORM", 64, job)
        self.sums = d.Buffer("STORAGE|COPY_SRC", 16 * pixels)
        self.status = d.Buffer("STORAGE|COPY_SRC", 32)
        self.table = self._table.buffer
        is_scatter = options.renderer == "scatter"
        rays = options.rays if is_scatter else 1
        bounces = options.bounces or MAX_BOUNCES
        # Where a thread follows its ray to the end, it must not take so long that the GPU is reset.
        affordable = min(max(_MAX_WORK // flat.operations_per_bounce, FULL_BOUNCES - 1), bounces)
        self._fixed_bounces = (options.bounces or affordable) if flat.has_bounces else 0
        segments = min(longest_range, bounces + 1) * rays
        self.segments = d.Buffer("STORAGE|COPY_SRC", SEGMENT.itemsize * segments)
        self.paths = d.Buffer("STORAGE|COPY_SRC", LIGHT_PATH.itemsize * rays)
        self.given = rows_texture(2 * rays)

        # The buffer pays for a long formula. A fractal's is slow only where it cannot help.
        asked = options.distance_buffer
        self._is_buffered = flat.has_long_formulas if asked is None else asked
        is_simple = not (is_scatter or options.show or flat.has_loops or flat.has_bounces)
        self.at_once = math.gcd(options.positions * options.directions, 8) if is_simple else 1
        self._cells = rows_texture(BUFFER_SIDE**2 if self._is_buffered else 1)
        self._cells_out = d.Buffer("STORAGE|COPY_SRC", 16 * WIDTH * _BUFFER_ROWS)
        self._resources: dict[str, d.Resource] = {
            "inputs": inputs.buffer,
            "table": self._table.rows,
            "field_rows": texture_of(flat.fields.rows),
            "job": self.job,
            "sums": self.sums,
            "status": self.status,
            "segments": self.segments,
            "paths": self.paths,
            "table_out": self.table,
            "strips": d.Buffer("STORAGE", 12 * _SCANLINES * max(len(flat.primitives), 1)),
            "given": self.given,
            "cells": self._cells,
            "cells_out": self._cells_out,
            "splats": d.Buffer("STORAGE", 12 * pixels if is_scatter else 16),
            "pixels": d.Buffer("STORAGE", 16 * pixels),
            "unhidden": d.Buffer("STORAGE", 4 * pixels if flat.overlay.hides_light else 16),
            "glyphs": texture_of(flat.overlay.glyphs),
            "open_discs": d.Buffer("STORAGE", 16 * pixels if flat.has_ambient else 16),
        }
        wavelength, kelvin = spectra.WAVELENGTH, symbol("@kelvin", 1)
        planck = spectra.planck(wavelength, maths.max(kelvin, 800))
        self._code = (
            wgsl(*COMMON)
            + inputs.declaration()
            + flat.fields.wgsl(range(len(flat.fields.families)), inputs)
            + flat.code()
            + function("rgb_basis", spectra.rgb_basis(wavelength), [wavelength], {})
            + function("rgb_response", spectra.rgb_response(wavelength), [wavelength], {})
            + function("planck", planck, [wavelength, kelvin], {})
            + wgsl("flat/library")
        )
        self._code += constants(
            SHORTEST=spectra.BAND[0],
            LONGEST=spectra.BAND[1],
            BOUNCES=bounces if is_scatter else self._fixed_bounces,
            FULL_BOUNCES=FULL_BOUNCES,
            ENDS_WHEN_TRAPPED=options.bounces is None,
            SCANLINES=_SCANLINES,
            HAS_DISTANCE_BUFFER=self._is_buffered,
            BUFFER_SIDE=BUFFER_SIDE,
            IS_LIGHT_TRACING=is_scatter,
            SAMPLING=SAMPLINGS.index(options.sampling),
            RAYS=options.rays,
            LANES=_LANES,
        )
        self._pipelines: dict[tuple[str, ...], d.ComputePipeline] = {}
        self._groups: dict[tuple[Any, ...], d.BindGroup] = {}

    def _kernel(self, threads: int, *parts: str, **own: d.Buffer) -> d.Dispatch:
        if parts not in self._pipelines:
            self._pipelines[parts] = d.ComputePipeline(shader(self._code, *parts))
        pipeline = self._pipelines[parts]
        if (key := (pipeline, *own.values())) not in self._groups:
            self._groups[key] = pipeline.shader.bind(**self._resources, **own)
        return d.Dispatch(pipeline, (self._groups[key],), math.ceil(threads / d.WORKGROUP))

    def start(self, pixels: int, *, is_filled_in: bool = False) -> list[d.Command]:
        """Compute the `table` from the inputs, unless it `is_filled_in`, and clear the picture."""
        commands: list[d.Command] = [self._table.copy] if is_filled_in else self._table.commands()
        if self._flat.has_overlaps:
            primitives = len(self._flat.primitives)
            commands.append(self._kernel(3 * _SCANLINES * primitives, wgsl("flat/scanlines")))
            commands += [self._kernel(primitives, wgsl("flat/areas")), self._table.copy]
        if self._is_buffered:
            fill = self._kernel(BUFFER_SIDE**2, wgsl("flat/fill_distance_buffer"))
            commands += [fill, d.Copy(self._cells_out, self._cells.texture, _BUFFER_ROWS)]
        commands.append(self._kernel(pixels, wgsl("flat/start")))
        if self._flat.has_ambient:
            commands.append(self._kernel(pixels, wgsl("flat/probe_pixels")))
        return commands

    def add(self, pixels: int) -> list[d.Command]:
        """`at_once` more samples for each pixel, or one more batch of rays."""
        options = self._options
        if options.show:
            switches = constants(VIEW=VIEWS.index(options.show))
            return [self._kernel(pixels, switches, wgsl("flat/debug_views"))]
        if options.renderer == "gather":
            # The positions make a grid that is as nearly square as can be.
            widths = range(1, math.isqrt(options.positions) + 1)
            columns = max(width for width in widths if options.positions % width == 0)
            switches = constants(
                POSITIONS=options.positions,
                COLUMNS=columns,
                DIRECTIONS=options.directions,
                SAMPLES_AT_ONCE=self.at_once,
            )
            return [self._kernel(pixels, switches, wgsl("flat/gather"))]
        commands: list[d.Command] = [self.emit()]
        for each in fixed_ranges(options.rays, self._fixed_bounces):
            bounce_range = d.Buffer.of(each.packed(), "STORAGE")
            commands += [self.trace(bounce_range, each.rays), self.splat(bounce_range, each.rays)]
        return [*commands, self.resolve(pixels)]

    def emit(self, *, is_given: bool = False) -> d.Dispatch:
        """Start the `paths`: the `given` rays, or random ones."""
        return self._kernel(self._options.rays, constants(IS_GIVEN=is_given), wgsl("flat/emit"))

    def trace(
        self, bounces: d.Buffer, rays: int, is_given: bool = False, is_deterministic: bool = False
    ) -> d.Dispatch:
        """Follow the `paths` for one `BounceRange`, and write their `segments`."""
        switches = constants(IS_GIVEN=is_given, IS_DETERMINISTIC=is_deterministic)
        return self._kernel(rays, switches, wgsl("flat/scatter"), bounce_range=bounces)

    def splat(self, bounces: d.Buffer, rays: int) -> d.Dispatch:
        return self._kernel(rays * _LANES, wgsl("flat/splat"), bounce_range=bounces)

    def resolve(self, pixels: int, *, is_last: bool = True) -> d.Dispatch:
        return self._kernel(pixels, constants(IS_LAST=is_last), wgsl("flat/resolve"))

    def probe_detector(self, points: int) -> d.Dispatch:
        """Write to `sums` how the ambient light reaches each of the `given` points."""
        return self._kernel(points, wgsl("flat/probe_detector"))

    def post_process(self, target: d.View, image_passes: Sequence[ImagePass]) -> list[d.RenderPass]:
        """Draw the mean of the samples so far, through some passes of the `post` chain."""
        images: dict[str, Any] = {"color": wgsl("flat/mean"), "direction": STRAIGHT_AHEAD}
        images |= {"job": self.job, "sums": self.sums}
        return draw_passes(image_passes, self._inputs, target, **images)


def job_for(
    height: float, whole: tuple[int, int], seed: int = 0, tile: tuple[int, ...] | None = None
) -> Array:
    """`Job` in job.wgsl, for a `tile` (left, top, width, height) of a picture."""
    left, top, *size = tile or (0, 0, *whole)
    pixel = height / whole[1]
    corner = pixel * (left - whole[0] / 2), pixel * (whole[1] / 2 - top)
    first_pixel = left + 16384 * top  # numbered as in `pixel_seed`, whatever the tiling
    fields = corner, (pixel * whole[0] / 2, height / 2), pixel, size, seed, first_pixel
    return np.array([fields], JOB).view(np.uint32)


def zoomed_job(height: float, size: tuple[int, int], center: Sequence[float], zoom: float) -> Array:
    """The same for a view that has been slid and enlarged. `half_size` stays the scene's own."""
    job = job_for(height, size).view(JOB)
    job["corner"] = job["corner"] / zoom + center
    job["pixel_size"] /= zoom
    return job.view(np.uint32)
