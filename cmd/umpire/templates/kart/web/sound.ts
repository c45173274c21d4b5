import { Phase, type Room } from "./gen/match.js";
import { tone } from "./tone";

export function playSounds(room: Room) {
  // The page steps a tick many times over as it predicts, and hears of each bounce once.
  room.onEffect(({ a, b, strength }) => {
    const volume = Math.min(strength / 40, 0.5);
    const ball = room.self.get("ball");
    if (a === ball || b === ball) tone("sine", 180 + 8 * strength, 55, 0.22, volume);
    else tone("triangle", 110, 40, 0.12, volume / 2);
  });
  room.onChange("status", (_, now) => {
    if (now?.phase === Phase.Playing) tone("square", 1760, 1700, 0.5, 0.05);
    if (now?.phase === Phase.Over) for (const delay of [0, 0.3, 0.6]) tone("square", 1760, 1700, 0.4, 0.05, delay);
    if (now?.phase === Phase.Goal) for (const hz of [220, 277, 330]) tone("sawtooth", hz, hz, 2, 0.1);
  });
}
