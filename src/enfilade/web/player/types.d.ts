// What a page holds. `contents.py` writes it; the descriptors are those of `gpu/descriptors.py`.

type Vector = number[];
type Matrix = Vector[]; // its four rows
type Triangle = Vector[];
type Pose = import("./portable.js").Pose;
type Occluders = object; // only translated code reads it
type Size = [number, number];
type Values = Record<string, number | Vector>;
// biome-ignore lint/suspicious/noExplicitAny: WebGPU checks these when they are made into objects
type Descriptor = any;

interface Packed {
  blob: number;
  filter: Filter; // if it is an array
  image?: string;
}
interface Tape {
  steps: [string, number[], number, Descriptor][];
  outputs: number[];
}
interface Table {
  size: number;
  fixed: Vector[];
  families: { tape: Tape; rows: Vector[] }[];
  rows: number[][];
  waves: number[][];
}
interface Inputs {
  places: Record<string, [number, number]>;
  buffer: Descriptor;
}

interface Course {
  path: Tape; // only translated code reads the rest
}

interface Space {
  name: string;
  size: Vector | null; // if it is a room
  camera: Tape;
  up: Vector;
  course: Course | null; // null if the camera can meet no opening
  occluders: Occluders | null; // null if no camera is orthographic
  openings: Table;
  isAnimated: boolean; // whether they move with time
  neighbours: number[];
  origin: Vector;
  bottom: number;
  triangles: Part;
  moving: Table | null; // null if it cannot be walked in
  isBall: boolean[];
  isInTheWay: boolean[];
}

interface Layout {
  values: Record<string, number>;
  spaces: Space[];
  proxies: Vector[][];
  start: number;
  depth: number;
  isMuseum: boolean;
}

/** The rest of `live/program.py` is read only by the executor, which mypy checks. */
interface Program {
  isAnimated: boolean;
  pace: number;
}

type HelpRow = [label: string, text: string, inputs: string[]];

/** The part of one that the head-up display reads. */
interface Keymap {
  help: HelpRow[];
  hints: HelpRow[];
  crosshair: boolean;
}

interface Contents2d {
  height: number;
  isAnimated: boolean;
  maxPixels: number;
  inputs: Inputs;
  job: Descriptor;
  start: Descriptor[];
  add: Descriptor[];
}

interface Contents {
  values: Record<string, number>;
  keymaps: Keymap[][][]; // by the space, by whether it is orbited, and by whether time is paused
  marker: Tape | null; // on the minimap, if it is a museum
  startsOrbiting: boolean;
  showing: Descriptor;
  layout: Layout;
  programs: Program[];
  tracers: Descriptor; // see `tracers.py`
  flat?: Contents2d; // in place of the layout and the programs
}

/** A 2D or a 3D scene, as the page's frame loop runs it. */
interface Viewer {
  readonly controller: import("./portable.js").Controller;
  readonly isAnimated: boolean;
  readonly isReady: boolean; // whether there is anything to draw yet
  readonly isWaiting?: boolean; // whether an unfinished picture has nothing new to show yet
  readonly maxPixels: number;
  /** Follow the controller. Returns all that the picture depends on, but for its values. */
  update?(): unknown;
  /** Draw anew, or go on refining. Returns whether the picture is finished. */
  draw(size: Size, isNew: boolean, isInteractive: boolean): boolean;
  goToRoom?(name: string): void;
}
