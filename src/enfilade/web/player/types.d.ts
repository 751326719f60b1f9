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
  blob: [number, number];
  stride?: number;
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
  path: Tape;
  names: string[];
  defaults: Record<string, number>;
  tolerance: number;
  horizon: number;
}

interface Space {
  name: string;
  size: Vector | null; // if it is a room
  camera: Tape;
  up: Vector;
  course: Course | null; // null if the camera can meet no opening
  occluders: Occluders | null; // null if no camera is orthographic
  openings: Table;
  neighbours: number[];
  origin: Vector;
  bottom: number;
  triangles: Packed;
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
  cells: Size[] | null; // if it is a museum
}

/** The rest of `live/program.py` is read only by the executor, which mypy checks. */
interface Program {
  isAnimated: boolean;
  pace: number;
}

interface Contents {
  showing: Descriptor;
  layout: Layout;
  programs: Program[];
}
