// A game whose button moves everyone in the room to the next one.
import { follow } from "./umpire/follow.js";
import { withStatus } from "./umpire/status.js";
import { join } from "./umpire/umpire.js";

const entered = [];
const play = follow({ hall: join, duel: join }, (room) => {
  entered.push(room.type);
  document.querySelector("p").textContent = `${room.type} ${room.me.get("side") ?? ""}`.trim();
  document.querySelector("button").onclick = () => room.self.send("onward");
  Object.assign(window, { room, entered });
});
await withStatus(play);
