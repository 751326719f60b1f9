// Runs the web player's own modules on test vectors from standard input; see test_web_twins.py.

import { json } from "node:stream/consumers";
import { aim } from "../src/enfilade/outputs/web/player/aiming.js";
import { Archive } from "../src/enfilade/outputs/web/player/archive.js";
import { Guide } from "../src/enfilade/outputs/web/player/guide.js";
import { circled, turned, zoomed } from "../src/enfilade/outputs/web/player/poses.js";
import { plan } from "../src/enfilade/outputs/web/player/sights.js";
import { Suite } from "../src/enfilade/outputs/web/player/suite.js";
import { runTable } from "../src/enfilade/outputs/web/player/tape.js";
import { Visitor } from "../src/enfilade/outputs/web/player/visitor.js";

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
const suite = layout && new Suite(layout, new Archive(blobs));
for (const space of layout?.spaces.keys() ?? []) await suite.open(space);

function walked({ pose, isFlying, moves }) {
  const visitor = new Visitor(suite, pose, isFlying, true);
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
  const sight = plan(suite, values, pose, [320, 180], programs[pose.space], (n) => programs[n]);
  const visitors = [...suite.visitors(pose, values)].sort().flat(2);
  return [
    ...numbersOf(sight),
    ...visitors,
    ...Object.values(aim(suite, pose, values) ?? {}).flat(),
  ];
}

function numbersOfPose(given) {
  const pose = suite.cleared(given, {}, 16 / 9, () => true);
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

const cameras = moments.map((values) => numbersOfPose(suite.carriedCamera(values, layout.start)));

function orbited({ values, drags }) {
  const guide = new Guide(suite, values, true, 1);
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
