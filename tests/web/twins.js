// Runs the web player's own modules on test vectors from standard input; see test_web_twins.py.

import { json } from "node:stream/consumers";
import { Archive } from "./archive.js";
import { aim, CameraController, circled, Pose, turned, Visitor, zoomed } from "./portable.js";
import { PortalGraph } from "./portal_graph.js";
import { runTable } from "./tape.js";

const [index, blobs] = await json(process.stdin);
const archive = new Archive(blobs);
const contents = await archive.contents(index);
const { layout, walks = [], views = [], tables = [], moments = [], orbits = [] } = contents;
const graph = layout && new PortalGraph(layout, archive);
for (const space of layout?.spaces.keys() ?? []) graph.open(space, await graph.unpack(space));

const poseOf = (fields) => new Pose(...Object.values(fields));

function walked({ pose, isFlying, moves }) {
  const visitor = new Visitor(graph, poseOf(pose), isFlying, true);
  return moves.map(([turn, pace, seconds, time]) => {
    visitor.pose = turned(visitor.pose, turn, 0);
    visitor.advance(pace, seconds, { ...layout.values, time });
    const { space, position, target, up } = visitor.view;
    return [space, visitor.scale, ...position, ...target, ...up];
  });
}

function viewed(pose) {
  const values = { ...layout.values, time: 0 };
  const eyes = Object.entries(graph.visitors(pose, values)).flat(2).map(Number);
  return [...eyes, ...Object.values(aim(graph, pose, values) ?? {}).flat()];
}

function numbersOfPose(given) {
  const pose = graph.cleared(given, {}, 16 / 9, () => true);
  return [
    pose.space,
    pose.scale,
    pose.height ?? 0,
    pose.setback,
    ...pose.position,
    ...pose.target,
    ...pose.up,
  ];
}

const cameras = moments.map((values) => numbersOfPose(graph.carriedCamera(values, layout.start)));

function orbited({ values, drags }) {
  const controller = new CameraController(graph, values, true);
  return drags.map(([right, up, zoom]) => {
    controller.steer(circled, right, up);
    controller.steer(zoomed, zoom, 5);
    controller.followCamera(values);
    return numbersOfPose(controller.pose);
  });
}

const rows = tables.map(([table, time]) => runTable(table, { time }));
console.log(
  JSON.stringify({
    walks: walks.map(walked),
    views: views.map(poseOf).map(viewed),
    tables: rows,
    cameras,
    orbits: orbits.map(orbited),
  }),
);
