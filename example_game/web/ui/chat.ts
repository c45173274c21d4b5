import { MAX_LINE, MAX_NAME, type Room } from "../gen/paint.js";
import { explain } from "../gen/sdk/status.js";
import { nameOf } from "../rules.ts";
import { addLine, element, make, nameTag } from "./dom.ts";
import { limit } from "./limit.ts";

/** Shows a line from the page itself among the chat. */
export const tell = (text: string) => addLine("chat-log", 6, make("li", "note", text));

/** Connects the chat and the name field. */
export function setUpChat(room: Room): void {
  const field = element<HTMLInputElement>("chat");
  limit(field, MAX_LINE);
  field.onfocus = () => field.select();
  room.onEvent("said", ({ player, text }) => {
    const speaker = nameTag(nameOf(room, player), room.players.get(player)?.team);
    addLine("chat-log", 6, make("li", "", speaker, " ", make("bdi", "", text)));
  });
  element("chat-form").onsubmit = (event) => {
    event.preventDefault();
    const text = field.value;
    field.value = "";
    field.blur();
    if (!text.trim()) return;
    room.self.call("say", { text }).catch((error) => {
      // The line comes back selected, so that Enter sends it again and typing replaces it.
      if (!field.value) {
        field.value = text;
        field.setSelectionRange(0, text.length);
      }
      tell(`Not sent. ${explain(error)}`);
    });
  };
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") (document.activeElement as HTMLElement | null)?.blur();
    if (event.key !== "Enter" || event.target !== document.body) return;
    event.preventDefault();
    field.focus();
  });
  setUpName(room);
}

function setUpName(room: Room): void {
  const field = element<HTMLInputElement>("name");
  limit(field, MAX_NAME);
  const show = () => {
    if (document.activeElement !== field) field.value = nameOf(room, room.me.id);
  };
  // The new name shows at once. If the server cleans or refuses it, onChange brings the outcome.
  field.addEventListener("change", () => field.value.trim() && room.me.set("name", field.value));
  field.addEventListener("keydown", ({ key, isComposing }) => {
    if (isComposing) return;
    if (key === "Escape") field.value = nameOf(room, room.me.id);
    if (key === "Enter") field.blur();
  });
  field.onfocus = () => field.select();
  field.onblur = show;
  room.onChange("name", show);
  show();
}
