import type { Room } from "../gen/paint.js";
import { tell } from "./chat.ts";
import { element } from "./dom.ts";

/** Shows what the SDK's status overlay leaves to the game. */
export function watchStatus(room: Room): void {
  room.onNotice(({ kind }) => {
    if (kind === "drain") element("next-round").hidden = true;
    else tell(kind === "gap" ? "You missed some messages while you were away." : "The server is overloaded.");
  });
  // The back button can bring a page back from the browser's cache after it has left its room.
  addEventListener("pageshow", () => room.error?.code === "left" && location.reload());
}
