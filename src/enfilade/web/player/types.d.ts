// What a page holds. `contents.py` writes it; the descriptors are those of `gpu/descriptors.py`.

type Vector = number[];
type Matrix = Vector[]; // its four rows
type Triangle = Vector[];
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
interface Slider {
  name: string;
  min: number;
  max: number;
}
interface Key {
  key: string;
  help: string;
  tape: Tape;
  names: string[];
  isAimed: boolean;
}

interface Pose {
  position: Vector;
  target: Vector;
  up: Vector;
  fov: number;
  height: number | null; // of an orthographic view
  space: number;
  scale: number; // by which unequal portals have enlarged it
  setback: number; // how far behind it an orthographic view begins
}

interface Course {
  path: Tape;
  names: string[];
  defaults: Record<string, number>;
  tolerance: number;
  horizon: number;
}

interface Occluders {
  boxes: Vector[][];
  planes: Vector[];
}

interface Space {
  name: string;
  size: Vector | null; // if it is a room
  tint: Vector;
  doors: number[];
  camera: Tape;
  up: Vector;
  course: Course | null; // null if the camera can meet no opening
  occluders: Occluders | null; // null if no camera is orthographic
  openings: Table;
  neighbours: number[];
  sliders: Slider[];
  keys: Key[];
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
  standIns: Vector[][];
  start: number;
  depth: number;
  cells: Size[] | null; // if it is a museum
}

interface Step {
  command: Descriptor;
  watches: string[] | null;
  blended: Descriptor[];
  serves: number[] | null;
}

interface Program {
  inputs: Inputs;
  host_table: { table: Table; watches: string[]; buffer: Descriptor } | null;
  steps: Step[];
  clusters: { solids: Descriptor[]; outlined: Descriptor[] }[];
  bounds: {
    boxes: Vector[][];
    poses: Table;
    mesh_boxes: Vector[][];
    owners: number[];
    grains: Vector;
  };
  sky: Descriptor[];
  clear: Vector;
  blended: Descriptor[];
  blending: { balls: Table; batches: number[]; records: Vector[]; buffer: Descriptor } | null;
  effect: Descriptor;
  frame: { origin: Vector; unit: number };
  anchor: Tape;
  is_animated: boolean;
  pace: number;
  near: number;
  far: number;
  rounding: number;
}

interface Plane {
  values: Record<string, number>;
  sliders: Slider[];
  height: number;
  isAnimated: boolean;
  mostPixels: number;
  things: { names: string[]; isBeam: boolean; tape: Tape }[];
  inputs: Inputs;
  job: Descriptor;
  start: Descriptor[];
  add: Descriptor[];
  finish: Descriptor;
}

interface Contents {
  isOrbiting: boolean;
  showing: Descriptor;
  plane?: Plane; // in place of the rest, for a 2D scene
  layout: Layout;
  programs: Program[];
  canvas: Descriptor;
  stencils: { pipelines: Record<string, Descriptor>; corners: Descriptor; paints: Descriptor };
}

/** A 2D or a 3D scene, as the page's loop runs it. */
interface Show {
  values: Record<string, number>;
  readonly isAnimated: boolean;
  readonly isReady: boolean; // whether there is anything to draw yet
  readonly mostPixels: number;
  /** Take in what the visitor did. Returns all that the picture depends on, but for the time. */
  update(seconds: number, time: number): unknown;
  /** Draw anew, or go on refining. Returns whether the picture is finished. */
  draw(time: number, size: Size, isNew: boolean, isInteractive: boolean): boolean;
  visit(room: string): void;
}
