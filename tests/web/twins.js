// Runs the web player's own modules on test vectors from standard input; see test_web_twins.py.

import { json } from "node:stream/consumers";
import { aim } from "../../src/enfilade/web/player/aiming.js";
import { Archive } from "../../src/enfilade/web/player/archive.js";
import { Guide } from "../../src/enfilade/web/player/guide.js";
import { PortalGraph } from "../../src/enfilade/web/player/portal_graph.js";
import { circled, turned, zoomed } from "../../src/enfilade/web/player/poses.js";
import { runTable } from "../../src/enfilade/web/player/tape.js";
import { plan } from "../../src/enfilade/web/player/view_tree.js";
import { Visitor } from "../../src/enfilade/web/player/visitor.js";

const [index, blobs] = await json(process.stdin);
const contents = await Archive.contents(index);
const {
  layout,
  programs,
  walks = [],
  views = [],
  tables = [],
  moments = [],
  orbits = [],
} = contents;
const graph = layout && new PortalGraph(layout, new Archive(blobs));
for (const space of layout?.spaces.keys() ?? []) await graph.open(space);

function walked({ pose, isFlying, moves }) {
  const visitor = new Visitor(graph, pose, isFlying, true);
  return moves.map(([turn, pace, seconds, time]) => {
    visitor.pose = turned(visitor.pose, turn, 0);
    visitor.advance(pace, seconds, { ...layout.values, time });
    const { space, position, target, up } = visitor.view;
    return [space, visitor.scale, ...position, ...target, ...up];
  });
}

const numbersOf = (sight) => [
  sight.pose.space,
  ...sight.window.flat(),
  ...sight.lens.matrix.flat(),
  ...sight.outlines.flatMap(({ fade, corners, through }) => [
    fade,
    ...corners.flat(),
    ...(through ? numbersOf(through) : []),
  ]),
];

function viewed(pose) {
  const values = { ...layout.values, time: 0 };
  const sight = plan(graph, values, pose, [320, 180], programs[pose.space], (n) => programs[n]);
  const visitors = [...graph.visitors(pose, values)].sort().flat(2);
  return [
    ...numbersOf(sight),
    ...visitors,
    ...Object.values(aim(graph, pose, values) ?? {}).flat(),
  ];
}

function numbersOfPose(given) {
  const pose = graph.cleared(given, {}, 16 / 9, () => true);
  return [
    pose.space,
    pose.scale,
    pose.height ?? 0,
    pose.setback ?? 0,
    ...pose.position,
    ...pose.target,
    ...pose.up,
  ];
}

const cameras = moments.map((values) => numbersOfPose(graph.carriedCamera(values, layout.start)));

function orbited({ values, drags }) {
  const guide = new Guide(graph, values, true, 1);
  return drags.map(([right, up, zoom]) => {
    guide.steer(circled, right, up);
    guide.steer(zoomed, zoom, 5);
    guide.followCamera(values);
    return numbersOfPose(guide.pose);
  });
}

const rows = tables.map(([table, time]) => runTable(table, { time }));
console.log(
  JSON.stringify({
    walks: walks.map(walked),
    views: views.map(viewed),
    tables: rows,
    cameras,
    orbits: orbits.map(orbited),
  }),
);
