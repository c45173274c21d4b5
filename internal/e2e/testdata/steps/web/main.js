// A page for tests to drive. It is checked against the generated types.
import { join, steps, stepsReady } from "./gen/gems.js";
import { withStatus } from "./gen/sdk/status.js";
import { firstDifference } from "./gen/sdk/testing.js";

const keys = { x: 0, z: 0, jump: false };
/** @type {{ effects: import("./gen/gems.js").Effect[], corrections: number, errors: string[], sockets: WebSocket[] }} */
const seen = { effects: [], corrections: 0, errors: [], sockets: [] };
addEventListener("error", (event) => seen.errors.push(event.error.message));

/**
 * Joins over a link that delays what is sent by some milliseconds, with the status overlay or without.
 * @param {import("./gen/gems.js").JoinOptions} options
 */
async function enter(options, delay = 0, overlay = false) {
  /** @type {typeof options} */
  const delayed = {
    ...options,
    socket(url, protocol) {
      const socket = new WebSocket(url, protocol);
      const send = socket.send.bind(socket);
      socket.send = (data) => setTimeout(send, delay, data);
      seen.sockets.push(socket);
      return socket;
    },
  };
  const room = await (overlay ? withStatus(join, delayed) : join(delayed));
  const mine = () => [...room.entities.values()].find((e) => e.owner === room.me.id && e.hasTransform);
  const ball = () => [...room.entities.values()].find((e) => e.get("ball"));
  room.predict("run", steps.run, () => keys);
  room.predict("play", steps.play, () => keys);
  room.onStep((dt) => {
    const control = mine()?.control;
    if (control) steps.fly(room.level, control, { x: 5 * keys.x, fault: "" }, dt);
  });
  room.onEffect((effect) => seen.effects.push(effect));
  room.onCorrection((_, { reset }) => reset || seen.corrections++);
  setInterval(() => room.update(), 16);
  Object.assign(window, { room, mine, ball });
}

/** @param {import("./gen/gems.js").Room} room */
export function mistakes(room) {
  // @ts-expect-error another input's step
  room.predict("run", steps.pair, () => keys);
  // @ts-expect-error no such step
  steps.swim;
  // @ts-expect-error no velocity
  steps.fly(room.level, { position: { x: 0, y: 0, z: 0 } }, { x: 0, fault: "" }, 1);
}

Object.assign(window, { enter, keys, seen, steps, stepsReady, firstDifference });
