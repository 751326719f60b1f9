// Draws frames with the page's player, and prints what it asks of the GPU; see test_page_player.py.

import { json } from "node:stream/consumers";
import { Archive } from "./archive.js";
import { Player } from "./player.js";
import { Pose } from "./portable.js";
import { PortalGraph } from "./portal_graph.js";

const [index, blobs] = await json(process.stdin);
const archive = new Archive(blobs);
const contents = await archive.contents(index);
let log = [];

const numbersOf = (item) => [
  ...["value", "count", "first", "instances", "firstInstance"].flatMap((name) => item[name] ?? []),
  ...(item.scissor ?? []),
  ...(item.draws ?? []).flatMap(numbersOf),
];
const runner = {
  size: contents.size,
  archive,
  toLoad: () => [],
  made: new Map(),
  write: (_, numbers) => log.push(...numbers),
  run: (commands) => log.push(commands.length, ...commands.flatMap(numbersOf)),
};
const player = new Player(contents, new PortalGraph(contents.layout, archive), runner);
for (const space of contents.programs.keys()) await player.prepare(space);

const logs = contents.frames.map(([values, pose, isInteractive]) => {
  log = [];
  player.draw(values, new Pose(...pose), isInteractive);
  return log;
});
console.log(JSON.stringify(logs));
