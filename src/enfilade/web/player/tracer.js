// Tracing rays through all the spaces of a scene: the page's `trace/ray_scheduler.py`. It runs the
// lists of commands of the spaces that have rays waiting, and asks the device again, until none has. A
// space is unpacked, built and compiled only when a ray first gets there.

import { cameraFields, clearOfPortals, RouteFinder } from "./portable.js";
import { runTable } from "./tape.js";
import { TracedGeometry } from "./trace_geometry.js";
import { emitPhotons, enclosingBall, photonMap } from "./trace_photons.js";
import { ROWS_PER_LAMP, sourceBlock, sourceTable } from "./trace_sources.js";
import { placedBox, TracedWorld } from "./trace_world.js";
import { chunks, length, range } from "./vectors.js";

/** @import { Viewer3d } from "./viewer_3d.js" */

const [GAVE_UP, EVENTS, PARKED] = [7, 8, 9]; // words of `Counters`, in `trace/wgsl/counters.wgsl`
const MAX_UNSEEN = 8; // spaces that are kept although the last picture did not reach them

/** Each space's answer is worked out once. @template T @param {(space: number) => T} work */
function oncePerSpace(work) {
  /** @type {Map<number, T>} */
  const known = new Map();
  /** @type {(space: number) => T} */
  const of = (space) =>
    /** @type {T} */ ((known.has(space) ? known : known.set(space, work(space))).get(space));
  return Object.assign(of, { known });
}

/** The scene at one moment, and from one pose, for all the tracers that work on a picture. */
export class Exposure {
  /**
   * `kept` has the geometry of earlier pictures. `report` is told the space that is being prepared.
   * @param {Viewer3d} viewer @param {Descriptor} tracers @param {Map<number, TracedGeometry>} kept
   * @param {{values: Values, pose: Pose, size: Size, signal: AbortSignal, report: (space: number) => void, betweenTiles?: (running: Exposure) => unknown}} asked
   */
  constructor(viewer, tracers, kept, asked) {
    this.runner = viewer.player.runner;
    this.tracers = tracers;
    this.asked = asked;
    this.depth = viewer.graph.depth;
    this.linksOf = (/** @type {number} */ space) => viewer.graph.links(space, asked.values);
    const visitors = viewer.graph.visitors(asked.pose, asked.values);
    /** @type {(space: number) => Values} */
    this.valuesIn = (space) => ({
      ...asked.values,
      visitor: visitors[space] ?? tracers.spaces[space].visitor,
    });

    for (const space of [...kept.keys()].slice(0, -MAX_UNSEEN)) {
      kept.get(space)?.forget();
      kept.delete(space);
    }
    this.geometry = oncePerSpace(async (space) => {
      const { archive } = this.runner;
      const world = await archive.open(tracers.tracers.whitted.spaces[space][0]);
      const geometry =
        kept.get(space) ?? new TracedGeometry(await archive.open(world.geometry), this.runner);
      kept.delete(space); // so that the most recent come last
      kept.set(space, geometry);
      await geometry.update(this.valuesIn(space));
      if (geometry.described.updates.length)
        viewer.player.executors.get(space)?.forget(Object.keys(this.valuesIn(space)));
      return geometry;
    });
  }
}

export class Tracer {
  /** The longest that the device was waited for in the last tile, in seconds. */
  longestWait = 0;
  /** That the last tile logged, if it is recording. */
  events = 0;

  /** `cones` cover a pixel. @param {Exposure} exposure @param {string} name @param {number} cones @param {number} photons */
  constructor(exposure, name, cones, photons = 0) {
    const { runner, tracers, asked } = exposure;
    const { frame } = tracers.spaces[asked.pose.space];
    this.exposure = exposure;
    this.described = tracers.tracers[name];
    this.photons = photons;
    const pose = clearOfPortals(asked.pose, exposure.linksOf(asked.pose.space), frame);
    /** @type {Record<string, Descriptor>} */
    this.fields = {
      ...cameraFields(pose, frame, asked.size, cones),
      size: asked.size,
      bounces: tracers.bounces,
      soft_rays: 2,
      two: 2,
    };
    this.world = oncePerSpace(async (space) => {
      const described = await runner.archive.open(this.described.spaces[space][0]);
      const world = new TracedWorld(described, await exposure.geometry(space));
      await world.update(exposure.valuesIn(space));
      return world;
    });
    this.block = oncePerSpace(async (space) => sourceBlock(await this.world(space)));
    this.wavefront = oncePerSpace((space) => this.prepare(space));
  }

  /** Returns the most rays that a tile may have. */
  async begin() {
    const { pose } = this.exposure.asked;
    const { fields } = await this.wavefront(pose.space);
    if (pose.height === null)
      this.fields.media = (await this.world(pose.space)).mediaAround(this.fields.eye);
    return Number(fields.max_rays);
  }

  /** @param {number} space */
  lists(space) {
    return this.exposure.runner.archive.open(this.described.spaces[space][1]);
  }

  /** @param {number} space */
  async prepare(space) {
    const { runner, tracers, asked, linksOf } = this.exposure;
    asked.report(space);
    const lists = await this.lists(space);
    const [world] = await Promise.all([this.world(space), runner.prepare(lists)]);
    const { sources } = world.described;
    if (sources) {
      await world.geometry.upload();
      const blocks = new Map();
      for (const end of sources.ends) blocks.set(end, await this.block(end));
      const frameOf = (/** @type {number} */ n) => tracers.spaces[n].frame;
      const lampsIn = oncePerSpace((n) =>
        chunks(runTable(tracers.spaces[n].lamps, this.exposure.valuesIn(n)), ROWS_PER_LAMP).map(
          (rows) => rows.slice(0, 4),
        ),
      );
      const finder = new RouteFinder(space, this.exposure.depth, linksOf, frameOf, lampsIn);
      runner.writeRows(sources.view, sourceTable(sources, finder, blocks));
    }
    await world.upload(linksOf(space), tracers.spaces, space);
    if (lists.photons) await this.mapPhotons(lists.photons, world);
    const own = lists.bySoftRays?.[this.fields.soft_rays - 1] ?? lists.fields;
    return { ...lists, fields: { ...own, top_root: world.topRoot } };
  }

  /** `fields` say which samples of the pixels to take. @param {Uint32Array} pixels @param {Record<string, Descriptor>} fields */
  async traceTile(pixels, fields) {
    const { runner, asked } = this.exposure;
    runner.writeRows(this.described.queues.pixels, pixels);
    const job = { ...fields, slot_count: pixels.length * fields.sample_count };
    await this.run(this.described.queues, job, asked.pose.space, this.wavefront);
    runner.run((await this.wavefront(asked.pose.space)).finish);
  }

  /** @param {Descriptor} queues @param {Record<string, Descriptor>} job @param {number} first @param {(space: number) => Descriptor} wavefrontOf */
  async run(queues, job, first, wavefrontOf) {
    const { runner, tracers, asked } = this.exposure;
    const words = PARKED + 2 * tracers.spaces.length;
    runner.write(queues.allSlots, Uint32Array.of(Math.ceil(job.slot_count / 64), 1, 1));
    runner.write(queues.counters, new Uint32Array(words));
    const listsOf = oncePerSpace(async (space) => {
      const lists = await wavefrontOf(space);
      runner.write(lists.job, this.packed({ ...this.fields, ...lists.fields, ...job }));
      return lists;
    });
    this.longestWait = 0;
    let [commands, due] = [[(await listsOf(first)).generate], [{ space: first, hasPaths: true }]];
    while (due.length) {
      for (const { space, hasPaths } of due) {
        const { paths, portalShadows } = await listsOf(space);
        commands.push(...(hasPaths ? paths : []), ...portalShadows);
      }
      asked.signal.throwIfAborted();
      runner.run(commands);
      const start = performance.now();
      const counters = new Uint32Array(await runner.read(queues.counters, 4 * words));
      this.longestWait = Math.max(this.longestWait, (performance.now() - start) / 1000);
      asked.signal.throwIfAborted();
      if (counters[GAVE_UP]) throw new Error("One ray needed more steps than this device allows.");
      const parked = chunks([...counters.subarray(PARKED)], 2);
      due = parked.flatMap(([paths, shadows], space) =>
        paths || shadows ? [{ space, hasPaths: paths > 0 }] : [],
      );
      [commands, this.events] = [[], counters[EVENTS]];
    }
  }

  /** A `Job` of `trace/wgsl/job.wgsl`. @param {Record<string, Descriptor>} fields */
  packed(fields) {
    const { jobFields, jobWords } = this.exposure.tracers;
    const words = new Uint32Array(jobWords);
    for (const [name, value] of Object.entries(fields)) {
      const [first, isFloat] = jobFields[name];
      (isFloat ? new Float32Array(words.buffer) : words).set([value].flat(2), first);
    }
    return words;
  }

  /** As `trace/photon_tracer.py`. @param {Descriptor} pass @param {TracedWorld} world */
  async mapPhotons(pass, world) {
    const [{ runner }, { slots, radiance }] = [this.exposure, pass.queues];
    const lamps = runTable(pass.lamps, world.values);
    runner.write(pass.lampBuffer, Float32Array.from(lamps.flat()));
    const balls = world.instances.map((each) => {
      const [center, halves] = placedBox(each.matrix, world.boxOf(each));
      return { center, radius: length(halves) };
    });
    const everything = enclosingBall(balls.filter((_, n) => !world.instances[n].item.isEndless));
    const casters = pass.casters.map((/** @type {number} */ n) => balls[n]);
    const emitted = await emitPhotons(
      chunks(lamps, ROWS_PER_LAMP),
      casters,
      everything,
      this.photons,
    );

    const lists = { ...pass, fields: { ...pass.fields, top_root: world.topRoot } };
    const landed = [];
    for (let first = 0; 8 * first < emitted.length; first += slots) {
      const some = emitted.subarray(8 * first, 8 * (first + slots));
      runner.writeRows(pass.emitted, some);
      const job = { first_sample: first, sample_count: 1, slot_count: some.length / 8 };
      await this.run(pass.queues, job, pass.fields.space, () => lists);
      const rows = new Float32Array(await runner.read(radiance, 64 * slots));
      for (const slot of range(job.slot_count)) {
        const photon = new Float32Array(16).map(
          (_, n) => rows[4 * (slots * (n >> 2) + slot) + (n & 3)],
        );
        if (Math.max(photon[4], photon[5], photon[6]) > 0 && photon.every(Number.isFinite))
          landed.push(photon);
      }
    }
    runner.writeRows(pass.map, await photonMap(landed, this.photons));
  }
}
