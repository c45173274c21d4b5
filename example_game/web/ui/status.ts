import type { Room, UmpireError } from "../gen/paint.js";
import { tell } from "./chat.ts";
import { element, write } from "./dom.ts";
import { forgetRoom } from "./rooms.ts";

const headlines: Record<string, string> = {
  "not-found": "That room has gone",
  full: "That room is full",
  shutdown: "The game is interrupted",
  "room-closed": "The room has closed",
  unreachable: "Cannot reach the server",
  lost: "The connection was lost",
  replaced: "You are playing in another tab",
  incompatible: "This page is out of date",
  kicked: "You were removed from the room",
};

/** Covers the game with the reason why it cannot go on. */
export function showFailure({ code, message }: UmpireError): void {
  write("status", "");
  write("failure-title", headlines[code] ?? "Something went wrong");
  write("failure-reason", message);
  element("failure").hidden = false;
}

/** Shows a lost link, a server that is stopping, and the end of the room. */
export function watchStatus(room: Room): void {
  let standing = "";
  write("status", "");
  room.onNotice(({ kind, message }) => {
    if (kind === "gap") return tell(message);
    if (kind !== "drain") return tell(`The server is overloaded: ${message}`);
    standing = "The server is about to restart. This round is the last.";
    write("status", standing);
    element("next-round").hidden = true;
  });
  room.onStatus((status, error) => {
    write("status", status === "reconnecting" ? "Connection lost. Reconnecting…" : standing);
    if (status !== "closed" || !error || error.code === "left") return;
    if (standing || error.code === "shutdown") forgetRoom();
    showFailure(error);
  });
  // The back button can bring a page back from the browser's cache after it has left its room.
  addEventListener("pageshow", () => room.status === "closed" && location.reload());
}
