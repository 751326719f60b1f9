// *Warms* a pipeline, by a draw that nobody sees. Drivers leave much of their compiling to a
// pipeline's first use, and a software driver leaves most of it, which would stop some later frame.

/** @import { Runner } from "./runner.js" */

const LONGEST_WARMING = 0.2; // seconds, which is more than Firefox takes to say that work is done

export class Warmer {
  /** The pipelines that are warm, or soon will be. @type {WeakSet<GPURenderPipeline>} */
  begun = new WeakSet();
  /** Whether one has taken long enough for a visitor to notice. */
  isSlow = false;
  /** The latest to be begun. @type {Promise<void> | null} */
  latest = null;
  ended = 0; // when one was last done, in seconds
  /** Render targets of one pixel, by their format and samples. @type {Record<string, Descriptor>} */
  targets = {};

  /** @param {Runner} runner */
  constructor(runner) {
    this.runner = runner;
  }

  /** Those whose pipelines have yet to be warmed. @param {Descriptor[]} draws */
  cold(draws) {
    return draws.filter(({ pipeline }) => !this.begun.has(this.runner.made.get(pipeline)));
  }

  /** @param {Descriptor} draw */
  async warm(draw) {
    await this.runner.prepare(draw.pipeline);
    if (!this.cold([draw]).length) return;
    this.begun.add(this.runner.get(draw.pipeline));
    this.latest = this.drawAfter(this.latest, draw);
    await this.latest;
  }

  /** Draws its first triangle. @param {Promise<void> | null} previous @param {Descriptor} draw */
  async drawAfter(previous, draw) {
    if (this.isSlow) await previous; // so that frames, and the progress bar, can come between them
    const [{ runner }, { pipeline }] = [this, draw];
    const [color, depth] = [pipeline.targets[0], pipeline.depthStencil].map(
      (target) => target && this.target(target.format, pipeline.samples),
    );
    const draws = [{ ...draw, count: Math.min(draw.count, 3), instances: +(draw.instances > 0) }];
    const start = performance.now() / 1000;
    runner.run([{ kind: "RenderPass", draws, color, depth, clear: [0, 0, 0, 0] }]);
    await runner.device.queue.onSubmittedWorkDone();
    const end = performance.now() / 1000;
    this.isSlow ||= end - Math.max(start, this.ended) > LONGEST_WARMING;
    this.ended = end;
  }

  /** @param {string} format @param {number} samples */
  target(format, samples) {
    const shape = { format, samples, size: [1, 1, 1], mips: 1 };
    const texture = { kind: "Texture", usage: "RENDER_ATTACHMENT", data: [], ...shape };
    this.targets[format + samples] ??= { kind: "View", texture, layer: null, mip: null };
    return this.targets[format + samples];
  }
}
