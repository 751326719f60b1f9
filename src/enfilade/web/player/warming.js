// *Warms* a pipeline, by a draw that nobody sees. Drivers leave much of their compiling to a
// pipeline's first use, and a software driver leaves most of it, which would stop some later frame.

/** @import { Runner } from "./runner.js" */

export class Warmer {
  /** The pipelines that are warm, or soon will be. @type {WeakSet<GPURenderPipeline>} */
  begun = new WeakSet();
  /** In seconds: the longest that one has taken, and when the last was done. */
  longest = 0;
  ended = 0;
  /** Render targets of one pixel, by their format and samples. @type {Record<string, Descriptor>} */
  targets = {};

  /** @param {Runner} runner */
  constructor(runner) {
    this.runner = runner;
  }

  /** @param {Descriptor} pipeline */
  isWarm(pipeline) {
    return this.begun.has(this.runner.made.get(pipeline));
  }

  /** Draws its first triangle. @param {Descriptor} draw */
  async warm(draw) {
    const [{ runner }, { pipeline }] = [this, draw];
    await runner.prepare(pipeline);
    if (this.isWarm(pipeline)) return;
    this.begun.add(runner.get(pipeline));
    const [color, depth] = [pipeline.targets[0], pipeline.depthStencil].map(
      (target) => target && this.target(target.format, pipeline.samples),
    );
    const draws = [{ ...draw, count: Math.min(draw.count, 3), instances: +(draw.instances > 0) }];
    const start = performance.now() / 1000;
    runner.run([{ kind: "RenderPass", draws, color, depth, clear: [0, 0, 0, 0] }]);
    await runner.device.queue.onSubmittedWorkDone();
    const end = performance.now() / 1000;
    this.longest = Math.max(this.longest, end - Math.max(start, this.ended));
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
