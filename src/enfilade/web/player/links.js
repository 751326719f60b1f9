// The settings in a page's link: `#room=Name&time=2&hud=0`. Without WebGPU, a link to a room leads
// to its place among the stills.

import { byId, say } from "./dom.js";

const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

const SEPARATORS = /[\s_-]+/g;

/** So that names are alike however they were typed. @param {string} name */
export const folded = (name) => name.normalize().toLowerCase().replace(SEPARATORS, " ");

const linked = () => new URLSearchParams(location.hash.slice(1));

/** @param {string | null} room that was asked for @param {unknown} exists */
function report(room, exists) {
  say("notice", room && !exists ? `There is no room called “${room.slice(0, 80)}”.` : "");
}

/** Obeys the link now, and whenever it changes. @param {Viewer} viewer */
export function followLinks(viewer) {
  const { controller } = viewer;
  const holdStill = () =>
    REDUCED_MOTION.matches && controller.fire("hold time", controller.values.time);
  function follow() {
    const link = linked();
    const time = Number.parseFloat(link.get("time") ?? "");
    if (Number.isFinite(time)) controller.fire("hold time", time);
    else if (!holdStill()) controller.fire("resume");
    document.body.classList.toggle("bare", link.get("hud") === "0");
    const room = location.hash ? link.get("room") : ""; // an empty link is one to the start
    report(room, room !== null && viewer.goToRoom?.(room));
    if (document.body.dataset.state === "ready") document.body.dataset.state = "drawing";
  }
  follow();
  addEventListener("hashchange", follow);
  REDUCED_MOTION.addEventListener("change", holdStill);
}

function scrollToRoom() {
  if (document.body.classList.contains("playing") || !byId("why").textContent) return;
  const [room, headings] = [linked().get("room"), [...byId("text").querySelectorAll("h2")]];
  const named = headings.find(
    ({ textContent }) => room !== null && folded(textContent) === folded(room),
  );
  const place = named?.parentElement ?? byId(`space-${Number(room) - 1}`);
  report(room, place);
  if (room !== null) scrollTo(0, place?.offsetTop ?? 0); // `scrollIntoView` would move an article too
}

addEventListener("hashchange", scrollToRoom);
// In a notebook's frame, the browser would take these links to be to the notebook.
for (const link of byId("text").querySelectorAll("a"))
  link.onclick = (event) => {
    event.preventDefault();
    location.hash = link.hash;
    scrollToRoom();
  };
// The player says why, when it gives up.
new MutationObserver(scrollToRoom).observe(byId("why"), { childList: true });
