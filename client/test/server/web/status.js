// A game that cancels every key and tap, and joins with the options in its address.
import { explain, withStatus } from "./umpire/status.js";
import { join } from "./umpire/umpire.js";

const heard = [];
for (const type of ["keydown", "pointerdown"]) {
  addEventListener(type, (event) => {
    event.preventDefault();
    heard.push(type);
  });
}
const query = new URLSearchParams(location.search);
const options = { type: "field", ...Object.fromEntries(query), create: query.has("new"), private: query.has("new") };
Object.assign(window, { explain, heard, room: await withStatus(join, options) });
