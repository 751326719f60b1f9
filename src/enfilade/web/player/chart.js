// A museum's plan, and a compass.

import { byId, element } from "./dom.js";
import { axesOf, distanceOf } from "./poses.js";
import { clamp } from "./vectors.js";

export class Chart {
  marker = element("i", { id: "marker" });

  /** @param {Size[]} cells @param {Space[]} spaces @param {(space: number) => void} jump */
  constructor(cells, spaces, jump) {
    this.spaces = spaces;
    this.rooms = cells.map(([row, column], space) => {
      const { name, tint, doors } = spaces[space];
      const room = element(
        "button",
        { title: name, onclick: () => jump(space) },
        element("span", { dir: "auto" }, name),
      );
      room.style.gridArea = `${row + 1} / ${column + 1}`;
      room.style.background = `rgb(${tint.map((light) => 160 * light ** 0.6 + 15).join(" ")})`;
      room.classList.toggle(
        "east",
        doors.some((to) => cells[to][1] > column),
      );
      room.classList.toggle(
        "south",
        doors.some((to) => cells[to][0] > row),
      );
      return room;
    });
    const [rows, columns] = [0, 1].map((axis) => Math.max(...cells.map((cell) => cell[axis])) + 1);
    byId("plan").replaceChildren(...this.rooms);
    byId("chart").style.cssText = `--rows: ${rows}; --columns: ${columns}`;
    byId("chart").hidden = false;
  }

  /** @param {Pose} pose @param {Pose} home the room's own camera, by which one without walls is measured */
  show(pose, home) {
    const [[right], { size }, room] = [
      axesOf(pose),
      this.spaces[pose.space],
      this.rooms[pose.space],
    ];
    const [left, top] = [0, 2].map((i) => {
      const share = size
        ? pose.position[i] / size[i]
        : (pose.position[i] - home.target[i]) / (2 * distanceOf(home) + 3);
      return `${50 + 80 * clamp(share, -0.5, 0.5)}%`;
    });
    const heading = Math.atan2(right[2], right[0]);
    Object.assign(this.marker.style, { left, top, rotate: `${heading}rad` });
    byId("compass").style.rotate = `${-heading}rad`;
    if (room && this.marker.parentElement !== room) {
      this.marker.parentElement?.removeAttribute("aria-current");
      room.append(this.marker);
      room.setAttribute("aria-current", "location");
    }
  }
}
