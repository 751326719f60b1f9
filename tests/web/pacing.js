// The page's pacing against a simulated GPU, whose time for a frame goes with its pixels.

import { Pacing } from "../../src/enfilade/web/player/pacing.js";

const [cost, wordEvery, display, costAtFirst] = JSON.parse(process.argv[2]);
const [pacing, waiting] = [new Pacing(), []];
let [free, frames, lag] = [0, 0, 0];
for (let tick = 0; tick < 20 * display; tick++) {
  const now = tick / display;
  while (waiting[0]?.word <= now) waiting[0].finish(waiting.shift().word);
  if (!pacing.hasRoom(now)) continue;
  free = Math.max(free, now) + (now < 3 ? costAtFirst : cost) * pacing.scale ** 2;
  waiting.push({ finish: pacing.begin(now, true), word: Math.ceil(free / wordEvery) * wordEvery });
  if (now >= 10) [frames, lag] = [frames + 1, Math.max(lag, free - now)];
}
console.log(JSON.stringify([frames / 10, pacing.scale, lag]));
