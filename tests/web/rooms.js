// The page's queue of rooms against a simulated device and visitor; see test_room_queue.py.

import { json } from "node:stream/consumers";
import { setImmediate } from "node:timers/promises";
import { Archive } from "./archive.js";
import { Player } from "./player.js";
import { PortalGraph } from "./portal_graph.js";
import { RoomQueue } from "./room_queue.js";

const [index, blobs, warmingTime, phases] = await json(process.stdin);
const archive = new Archive(blobs);
const contents = await archive.contents(index);
const graph = new PortalGraph(contents.layout, archive);
for (const part of contents.programs) await archive.open(part);
const obstacles = await Promise.all(graph.spaces.map((_, space) => graph.unpack(space)));
graph.unpack = async (space) => obstacles[space]; // so that no frame waits for real work

let [now, warmed] = [0, 0];
performance.now = () => 1000 * now;
Object.assign(globalThis, { innerWidth: 160, innerHeight: 90 });
globalThis.document = { getElementById: () => null, querySelector: () => null };
globalThis.navigator ??= { hardwareConcurrency: 2 };
const made = new Map();
const runner = {
  size: [160, 90],
  archive,
  made,
  toLoad: () => [],
  prepare: async (descriptor) => made.set(descriptor, descriptor),
  get: (descriptor) => descriptor,
  write() {},
  run() {},
  device: { queue: {} },
};
runner.device.queue.onSubmittedWorkDone = async () => {
  [now, warmed] = [now + warmingTime, warmed + 1];
};

const player = new Player(contents, graph, runner);
const queue = new RoomQueue(player, (error) => {
  throw error;
});
const values = { ...contents.layout.values, time: 0 };
const log = [];
for (const { frames, isWalking, ...activity } of phases) {
  let most = 0;
  for (let frame = 0; frame < frames; frame++, now += 1 / 60) {
    const [before, pose] = [warmed, graph.ownCamera(values, graph.start)];
    if (isWalking) pose.position[0] += frame / 1e4;
    queue.advance(pose, values, activity);
    await setImmediate();
    most = Math.max(most, warmed - before);
  }
  log.push({ ready: [...player.executors.keys()], most });
}
console.log(JSON.stringify(log));
