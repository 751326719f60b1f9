// The inspector's work on the device: recording one pixel, as `trace/recorder.py` does, and casting
// lines of sight, as `trace/ray_caster.py` does. `inspection.py` describes the lists that they run.

import { LogReader } from "./portable.js";
import { np } from "./python.js";
import { runTape } from "./tape.js";
import { yieldToPage } from "./trace_bvh.js";
import { ROWS_PER_LAMP } from "./trace_sources.js";
import { photonsFor } from "./traced_picture.js";
import { Tracer } from "./tracer.js";
import { chunks, length, minus, range, times, unit } from "./vectors.js";

/** @import { SightLines } from "./portable.js" */
/** @import { Exposure } from "./tracer.js" */

/** A tracer with the inspector's lists and queues, in the world of Whitted's or of the path tracer. */
export class InspectingTracer extends Tracer {
  /** @param {Exposure} exposure @param {Descriptor} inspection @param {"whitted" | "path" | "sight"} kind */
  constructor(exposure, inspection, kind) {
    const [isPath, [width, height]] = [kind === "path", exposure.asked.size];
    const photons = photonsFor(width * height * inspection.paths);
    super(exposure, isPath ? "path" : "whitted", isPath ? 16 : 1, photons);
    this.described = { ...this.described, queues: inspection.queues };
    this.inspection = inspection;
    this.kind = kind;
  }

  /** @param {number} space */
  async lists(space) {
    const own = await this.exposure.runner.archive.open(this.inspection.spaces[space]);
    const photons = this.kind === "path" && (await super.lists(space)).photons;
    return { ...own[this.kind], photons, passes: own.passes };
  }

  /** The first rows of the buffer of radiance. @param {number} count */
  async rows(count) {
    const { runner } = this.exposure;
    return new Float32Array(await runner.read(this.inspection.queues.radiance, 16 * count));
  }

  /** The page's `RayTree`. @param {Vector} pixel */
  async explain(pixel) {
    const [{ inspection, kind }, { asked, valuesIn }] = [this, this.exposure];
    const [{ slots }, samples] = [inspection.queues, kind === "path" ? inspection.paths : 1];
    await this.begin();
    await this.traceTile(Uint32Array.of(pixel[1] * asked.size[0] + pixel[0]), {
      sample_count: samples,
      soft_rays: inspection.softRays,
      offsets: [0.5, 0.5],
    });
    if (this.events > inspection.maxEvents) throw new Error("It has too many rays.");
    const rows = await this.rows(slots + 4 * this.events);
    const row = (/** @type {number} */ n) => [...rows.subarray(4 * n, 4 * n + 4)];

    const [legends, lamps, passes] = /** @type {Descriptor[]} */ ([[], [], []]);
    for (const space of this.wavefront.known.keys()) {
      const lists = await this.wavefront(space);
      legends[space] = lists.legend;
      lamps[space] = chunks((await this.world(space)).parts[0], ROWS_PER_LAMP);
      passes.push(...lists.passes);
    }
    const [[stops]] = runTape(inspection.exposure, valuesIn(asked.pose.space));
    const share = 2 ** stops / samples;
    // The slots' events are mixed. A stable sort parts them, and keeps each one's order.
    const firstRows = range(this.events).map((n) => slots + 4 * n);
    const reader = new LogReader(share);
    for (const first of firstRows.sort((a, b) => rows[4 * a + 1] - rows[4 * b + 1])) {
      reader.read([range(4).map((n) => row(first + n))], legends, lamps, 0);
      await yieldToPage();
    }
    // A picture leaves out a path that has overflowed.
    const lights = range(samples).map((n) => row(n).map((x) => (Number.isFinite(x) ? x : 0)));
    return {
      ...{ pixel, size: asked.size, renderer: kind, samples, rays: reader.rays },
      traced: times(np.sum(lights, { axis: 0 }).slice(0, 3), share),
      passes: [...new Set(passes)].sort(),
    };
  }

  /** Which parts of the rays are hidden. @param {SightLines} lines */
  async look(lines) {
    const [{ runner, tracers, asked }, { queues }] = [this.exposure, this.inspection];
    const { frame } = tracers.spaces[asked.pose.space];
    const [hasHit, portals] = /** @type {[boolean[], number[]]} */ ([[], []]);
    for (let first = 0; first < lines.vectors.length; first += queues.slots) {
      const count = Math.min(lines.vectors.length - first, queues.slots);
      const rays = new Float32Array(8 * count);
      for (const n of range(count)) {
        const [origin, vector] = [lines.origins[first + n], lines.vectors[first + n]];
        rays.set(times([...minus(origin, frame.origin), length(vector)], 1 / frame.unit), 8 * n);
        rays.set(unit(vector), 8 * n + 4);
      }
      runner.writeRows(queues.listed_rays, rays);
      await this.traceTile(Uint32Array.from(range(count)), { sample_count: 1, orthographic: 1 });
      const rows = await this.rows(count);
      for (const n of range(count)) {
        portals.push(rows[4 * n + 1]);
        hasHit.push(rows[4 * n + 2] > 0);
      }
    }
    return lines.hidden(hasHit, portals);
  }
}
