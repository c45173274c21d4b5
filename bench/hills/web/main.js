// A page for a test and a benchmark to drive. It is written as if the level had only boxes.
import { join, stepCharacter, walk } from "./gen/hills.js";

const seen = { corrections: 0, errors: [] };
const keys = { x: 0, z: 0, jump: false, faceX: 0, faceZ: 0 };
addEventListener("error", (event) => seen.errors.push(event.error.message));

async function enter() {
  const room = await join();
  room.predict("walk", walk, () => keys);
  room.onCorrection((_, { reset }) => reset || seen.corrections++);
  setInterval(() => room.update(), 16);
  const mine = () => [...room.entities.values()].find((e) => e.owner === room.me.id && e.hasTransform);
  Object.assign(window, { room, mine });
}

/** Returns the server's samples, with their names as the SDK has them. */
async function samples() {
  const text = await (await fetch("samples.json")).text();
  return JSON.parse(
    text.replace(/"[A-Z]+/g, (name) => name.toLowerCase()),
    (name, value) => (name === "rotation" ? undefined : value),
  );
}

/** Returns how many samples the page answers as the server did, or else the first that it does not. */
function compare(all) {
  const { level } = window.room;
  const plain = (hit) => hit && [hit.fraction, hit.point, hit.normal];
  for (const { state, input, end, ball, to, ray, sweep, triangle, penetration } of all) {
    const stepped = { ...state };
    stepCharacter({}, level, stepped, input, 1 / 60);
    const shot = level.ray(ball.position, to);
    const got = [stepped, plain(shot), shot?.triangle ?? 0, plain(level.sweep(ball, to)), level.penetration(ball)];
    const want = [end, plain(ray), triangle, plain(sweep), penetration];
    if (JSON.stringify(got) !== JSON.stringify(want)) return { got, want };
  }
  return all.length;
}

/** Returns the microseconds that a step takes, in each of some passes over the samples. */
function time(all, passes) {
  return Array.from({ length: passes }, () => {
    const start = performance.now();
    for (const { state, input } of all) stepCharacter({}, window.room.level, { ...state }, input, 1 / 60);
    return ((performance.now() - start) * 1000) / all.length;
  });
}

Object.assign(window, { enter, keys, seen, samples, compare, time, stepCharacter });
