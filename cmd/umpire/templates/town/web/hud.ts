import { ITEMS } from "./gen/village.js";
import { element, write } from "./page";
import { icon, stack } from "./pictures";
import type { Visit } from "./visit";

element("drink").append(icon("potion"));
element("swing").append(icon("sword"));

function announce(words: string) {
  write("banner", words);
  element("banner").animate({ opacity: [0, 1, 1, 1, 0] }, 2600);
}

/** What to do next. */
function goal({ room, me }: Visit): string {
  const bag = me.get("bag");
  const present = (sprite: string) => [...room.entities.values()].some((entity) => entity.get("sprite") === sprite);
  if (bag?.has("crown")) return "Bring the crown to the elder, by the fountain";
  if (room.type === "village") {
    const canArm = !bag?.has("sword") && (bag?.get("coin") ?? 0) >= (ITEMS.get("sword")?.price.get("coin") ?? 0);
    return canArm ? "You can afford the smith's steel sword" : "Win back the crown: the crypt lies north";
  }
  if (present("gate"))
    return bag?.has("key") ? "Unlock the gate in the first hall" : "Take the Warden's key, far to the east";
  return room.self.get("kingLives")
    ? "Defeat the Bone King, north of the first hall"
    : "The Bone King will rise again soon";
}

/** Shows the hero's hearts, bag and goal. It returns what to do in each frame. */
export function showHud(visit: Visit) {
  const { room, me } = visit;
  document.querySelector("main")?.removeAttribute("hidden");
  document.body.dataset.place = room.type;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  element("scene").animate({ opacity: [0, 1] }, 400);
  announce(room.type === "crypt" ? "The Crypt" : "Emberwick");

  function showHearts() {
    const { now, max } = me.get("health") ?? { now: 0, max: 0 };
    const hearts = Array.from({ length: max }, (_, i) =>
      Object.assign(icon("heart"), { className: i < now ? "" : "lost" }),
    );
    element("hearts").replaceChildren(...hearts);
    element("hearts").ariaLabel = `${now} of ${max} hearts`;
    if (now === 0) announce("You have fallen");
  }
  showHearts();
  room.onChange("health", (entity) => entity === me && showHearts());
  room.onEvent("crowned", (_, hero) => hero === me && announce("The crown is home!"));

  // The server sends only the counts that change, and this hears of each by its key.
  const slots = new Map<string, HTMLElement>();
  element("bag").replaceChildren();
  room.onItem("bag", (_, item, count, before) => {
    const old = slots.get(item);
    if (count === undefined) {
      old?.remove();
      slots.delete(item);
      return;
    }
    const slot = stack("li", item, count);
    slot.dataset.item = item;
    slots.set(item, slot);
    if (old) old.replaceWith(slot);
    else element("bag").append(slot);
    if (count > (before ?? 0)) slot.animate({ scale: [1.35, 1] }, 200);
  });

  return () => {
    write("goal", goal(visit));
    element("drink").hidden = !me.get("bag")?.has("potion");
  };
}
