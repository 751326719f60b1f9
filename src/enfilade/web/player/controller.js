// The interpreter of keymaps: the twin of `interface/controller.py`, which explains it.

import { runTape } from "./tape.js";

export class Controller {
  /** @type {Set<string>} */
  held = new Set();
  /** @type {Set<string>} */
  tapped = new Set();

  /** @param {InterfaceData} data @param {() => Keymap[]} keymaps running and paused @param {Commands} commands */
  constructor({ values, state }, keymaps, commands) {
    this.values = values;
    this.state = state;
    this.keymaps = keymaps;
    /** @type {Commands} */
    this.commands = { require: Boolean, ...commands };
  }

  get keymap() {
    return this.keymaps()[Number(this.state["@paused"])];
  }

  /** @param {Tape} tape */
  evaluate(tape) {
    return runTape(tape, { ...this.values, ...this.state });
  }

  /** @param {Values} variables named without their "@" */
  set(variables) {
    for (const [name, value] of Object.entries(variables)) this.state[`@${name}`] = value;
  }

  /** Returns whether the input is bound, and ran to its end. @param {string} name @param {Values} event */
  fire(name, event = {}) {
    this.set(event);
    const [, statements] = this.keymap.bindings[name] ?? [];
    return statements?.every((statement) => this.execute(statement)) ?? false;
  }

  /** @param {string} key @param {boolean} isRepeat */
  press(key, isRepeat) {
    this.held.add(key);
    this.tapped.add(key);
    const [trigger] = this.keymap.bindings[key] ?? [];
    if (trigger === "repeat" || (trigger === "press" && !isRepeat)) this.fire(key);
  }

  /** @param {number} seconds */
  advance(seconds) {
    const down = new Set([...this.held, ...this.tapped]);
    this.tapped.clear();
    this.fire("frame start", { seconds });
    for (const [key, binding] of Object.entries(this.keymap.bindings))
      if (binding?.[0] === "hold" && down.has(key)) this.fire(key);
    this.fire("frame end");
  }

  /** @param {Statement} statement */
  execute({ tape, targets, command }) {
    const numbers = this.evaluate(tape).flat();
    if (!numbers.every(Number.isFinite)) return false;
    if (command) return this.commands[command](...numbers) !== false;
    this.values = { ...this.values };
    for (const [n, name] of targets.entries())
      (name.startsWith("@") ? this.state : this.values)[name] = numbers[n];
    return true;
  }
}
