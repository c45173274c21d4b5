// Run by Node against the generated client, with the server's address and the path of the ws package.
import { ok } from "node:assert";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { join } from "./gen/track.js";

const [address, ws] = process.argv.slice(2);
const WebSocket = createRequire(import.meta.url)(ws);

let stalled = 0; // milliseconds of the page's clock in which nothing could arrive
const room = await join(address, {
  socket: (url, protocol) => new WebSocket(url, protocol),
  now: () => performance.now() + stalled,
});
const runner = () => [...room.entities.values()].find((entity) => entity.latest?.position.x > 3);
while (!runner()) {
  room.update();
  await sleep(10);
}

// No message is read until this script next waits.
for (; stalled < 800; stalled += 16) room.update();
const ahead = runner().position.x - runner().latest.position.x;
ok(Math.abs(ahead - 1.5) < 0.1, `after a long stall it is drawn ${ahead} m past its last sync, and not 1.5`);
room.leave();
