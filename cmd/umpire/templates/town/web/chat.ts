import { onClick, onKey } from "./controls";
import { explain } from "./gen/sdk/status.js";
import { MAX_CHAT } from "./gen/village.js";
import { element, make } from "./page";
import type { Visit } from "./visit";

const LINES = 5;

/** Adds a line to the log, which fades it out. What players type only ever becomes text. */
function log(className: string, ...parts: (string | Node)[]) {
  const lines = element("log");
  lines.append(make("li", className, ...parts));
  if (lines.children.length > LINES) lines.firstElementChild?.remove();
}

/** Tells the player why the server refused something. */
export const complain = (error: unknown) => log("news", explain(error));

export function showChat({ room, me, signal }: Visit) {
  room.onEvent("said", ({ name, text }) => log("", make("bdi", "", name), " ", text));
  room.onEvent("told", (news) => log("news", news));

  const words = element<HTMLInputElement>("words");
  words.maxLength = MAX_CHAT;
  const open = () => element<HTMLDialogElement>("speech").showModal();
  onKey("Enter", open, signal);
  onClick("speak", open, signal);

  function send() {
    const text = words.value.trim();
    words.value = "";
    if (text === "/name") log("news", "Add a name, as in /name Robin.");
    else if (text.startsWith("/name ")) room.me.set("name", text.slice("/name ".length));
    else if (text) me.call("say", text).catch(complain);
  }
  element("say").addEventListener("submit", send, { signal });
}
