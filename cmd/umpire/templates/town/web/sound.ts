import { tone } from "./tone";
import { distance, type Visit } from "./visit";

const EARSHOT = 160;

const tune = (...notes: number[]) => {
  for (const [i, hz] of notes.entries()) tone("square", hz, hz, 0.18, 0.04, 0.09 * i);
};

export const sounds = {
  swing: () => tone("triangle", 700, 160, 0.1, 0.07),
  heal: () => tone("sine", 330, 880, 0.35, 0.15),
};

export function playSounds({ room, me }: Visit) {
  room.onEvent("hurt", (_, victim) => {
    if (victim === me) tone("sawtooth", 220, 60, 0.25, 0.15);
    else if (distance(me, victim) < EARSHOT) tone("square", 240 + 60 * Math.random(), 70, 0.09, 0.07);
  });
  room.onEvent("crowned", () => tune(523, 659, 784, 1047, 784, 1047, 1319));
  room.onEvent("said", () => tone("sine", 880, 990, 0.08, 0.05));
  room.onChange("bag", (_, now, before) => {
    if ([...(now ?? [])].some(([item, count]) => count > (before?.get(item) ?? 0))) tune(988, 1319);
  });
}
