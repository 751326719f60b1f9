// A picture that a tracer refines, a tile at a time: the page's `Whitted.refine` and `PathTracer.refine`.
// Its samples stay on the device, in the buffers that `traced_images.py` describes.

import { packInputs } from "./runner.js";
import { Tracer } from "./tracer.js";
import { clamp, range } from "./vectors.js";

/** @import { Exposure } from "./tracer.js" */

const LONGEST_WAIT = 0.2; // seconds that the device should spend on one list of commands
const [FIRST_RAYS, FEWEST_RAYS, MOST_SAMPLES_AT_ONCE] = [1 << 12, 1 << 9, 16];
const DENOISED_AGAIN = 1.5; // when there are so many times as many samples
const PASSES_AT_ONCE = 4; // of the denoiser

/** Where in its pixel each of Whitted's samples is, as in `Whitted.refine`. @param {number} count */
const r2Offsets = (count) =>
  range(count).map((n) => [0.7548777, 0.5698403].map((step) => (0.5 + n * step) % 1));

/** The same for a still, as `pixel_offsets` in `shading/sampling.py` has it. @param {number} count */
function hammersleyOffsets(count) {
  const bits = (count - 1).toString(2).length;
  const reversed = range(count).map((n) => [...n.toString(2).padStart(bits, "0")].reverse());
  const keys = reversed.map((digits) => Number(`0b${digits.join("")}`) ^ (0x55555555 % 2 ** bits));
  const ranks = new Map(keys.toSorted((a, b) => a - b).map((key, rank) => [key, rank]));
  return keys.map((key, n) => [n, ranks.get(key) ?? 0].map((x) => (x + 0.5) / count));
}

/** As many as `ef.render` sends, up to what a page can pack at once. @param {number} paths */
export const photonsFor = (paths) =>
  2 ** Math.floor(Math.log2(clamp(paths / 16, 1 << 15, 1 << 18)));

export class TracedPicture {
  /** That each pixel has, and a fraction. */
  samples = 0;
  /** Whether what it shows has changed since that was last drawn. */
  hasNews = false;
  rays = FIRST_RAYS;

  /** @param {Exposure} exposure */
  constructor(exposure) {
    const { runner, tracers, asked } = exposure;
    const [{ images }, [width, height]] = [tracers, asked.size];
    this.exposure = exposure;
    this.images = images;
    this.pixels = width * height;
    // New buffers are zero, and so show nothing yet.
    runner.dropWithUsers(images.buffers);
    for (const buffer of images.buffers) buffer.size = 16 * this.pixels;
    runner.write(images.band, Uint32Array.of(width, height, 0, height));
  }

  /** `isStill` takes the very samples that `ef.render` does. @param {{isPath: boolean, samples: number, isDenoised: boolean, isStill: boolean}} options */
  async refine({ isPath, samples, isDenoised, isStill }) {
    const { exposure, images } = this;
    const { runner } = exposure;
    await runner.prepare([images.plain, images.effects, isDenoised && images.denoised]);
    const tracer = isPath
      ? new Tracer(exposure, "path", 16, photonsFor(this.pixels * Math.min(samples, 64)))
      : new Tracer(exposure, "whitted", samples);
    const offsets = isPath ? [] : (isStill ? hammersleyOffsets : r2Offsets)(samples);
    if (!isPath && isStill) tracer.fields.soft_rays = clamp(Math.floor(64 / samples), 1, 16);
    const hasEffects = images.effects.length > 0;
    let finishedAt = 0;
    while (this.samples < samples) {
      const [first, affordable] = [this.samples, Math.floor(this.rays / this.pixels)];
      const count = clamp(Math.min(affordable, first, samples - first), 1, MOST_SAMPLES_AT_ONCE);
      await this.sweep(tracer, first, count, offsets.slice(first, first + count), (done) => {
        this.samples = first + (done < 1 ? done : count);
        if (!first) runner.run(images.plain);
        this.hasNews ||= !first;
      });
      if (!first && hasEffects) await this.traceGuides(tracer);
      if (isDenoised && this.samples < Math.min(DENOISED_AGAIN * finishedAt, samples)) continue;
      await this.finish(isDenoised);
      [finishedAt, this.hasNews] = [this.samples, true];
    }
  }

  /** Give every pixel some samples. @param {Tracer} tracer @param {number} first @param {number} count @param {Vector[]} offsets @param {(done: number) => void} report */
  async sweep(tracer, first, count, offsets, report) {
    const most = await tracer.begin();
    const fields = {
      first_sample: first,
      sample_count: count,
      offsets: offsets.map((offset) => [...offset, 0, 0]),
    };
    for (let done = 0; done < this.pixels; ) {
      const length = clamp(Math.floor(Math.min(this.rays, most) / count), 1, this.pixels - done);
      await tracer.traceTile(
        new Uint32Array(length).map((_, n) => done + n),
        fields,
      );
      const growth = clamp(LONGEST_WAIT / tracer.longestWait, 0.25, 4);
      if (growth < 1 || length * count > this.rays / 2)
        this.rays = clamp(growth * length * count, FEWEST_RAYS, most);
      done += length;
      report(done / this.pixels);
      await this.exposure.asked.betweenTiles?.(this.exposure);
    }
  }

  /** What the screen effects read, if any of their spaces has been reached. @param {Tracer} tracer */
  async traceGuides({ world }) {
    this.effects = this.images.effects.filter((/** @type {Descriptor} */ { space }) =>
      world.known.has(space),
    );
    if (!this.effects.length) return;
    for (const name of this.images.guides)
      await this.sweep(new Tracer(this.exposure, name, 1), 0, 1, [[0.5, 0.5]], () => {});
  }

  /** Run the denoiser and the effects, and leave the result to be shown. @param {boolean} isDenoised */
  async finish(isDenoised) {
    const [{ runner, valuesIn, asked }, { denoised, plain }] = [this.exposure, this.images];
    const commands = isDenoised ? denoised.commands : plain;
    for (let first = 0; first + 1 < commands.length; first += PASSES_AT_ONCE) {
      runner.run(commands.slice(0, -1).slice(first, first + PASSES_AT_ONCE));
      await runner.device.queue.onSubmittedWorkDone();
      asked.signal.throwIfAborted();
    }
    runner.run(commands.slice(-1));
    for (const { space, inputs, commands } of this.effects ?? []) {
      runner.write(inputs.buffer, packInputs(inputs, valuesIn(space)));
      runner.run(commands);
    }
  }
}
