// The user interface's part of a page. `web/interface.py` writes it, from the `interface` package.

type HelpRow = [label: string, text: string, inputs: string[]];

/** The part of one that the head-up display reads. */
interface Keymap {
  help: HelpRow[];
  hints: HelpRow[];
  crosshair: boolean;
}

interface InterfaceData {
  values: Record<string, number>;
  keymaps: Keymap[][][]; // by the space, by whether it is orbited, and by whether time is paused
  marker: Tape | null; // on the minimap, if it is a museum
  startsOrbiting: boolean;
}

/** From `web/contents_2d.py`. */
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
  interface: InterfaceData;
  flat?: Contents2d; // in place of the layout and the programs
}

/** A 2D or a 3D scene, as the page's frame loop runs it. */
interface Viewer {
  readonly controller: import("./portable.js").Controller;
  readonly isAnimated: boolean;
  readonly isReady: boolean; // whether there is anything to draw yet
  readonly maxPixels: number;
  /** Follow the controller. Returns all that the picture depends on, but for its values. */
  update?(): unknown;
  /** Draw anew, or go on refining. Returns whether the picture is finished. */
  draw(size: Size, isNew: boolean, isInteractive: boolean): boolean;
  goToRoom?(name: string): void;
}
