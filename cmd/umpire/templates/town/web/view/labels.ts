import type { Entity } from "../gen/village.js";
import { element, make } from "../page";
import { isHero, nameOf, type Visit } from "../visit";
import type { Fog } from "./fog";
import type { Stage } from "./stage";

const TITLES = new Map([
  ["elder", "Elder"],
  ["smith", "Smith"],
  ["warden", "The Warden"],
  ["king", "The Bone King"],
]);

/** Puts names and speech over heads, in the page, where text is sharp in any script. It returns what to do in each frame. */
export function showLabels(stage: Stage, { room }: Visit, fog: Fog) {
  const labels = new Map<Entity, HTMLElement>();
  element("labels").replaceChildren();

  room.onAdd((entity) => {
    const title = TITLES.get(entity.get("sprite") ?? "");
    if (!title && !isHero(entity)) return;
    const label = make("div", title ? "titled" : "", make("bdi", "", title ?? nameOf(room, entity)));
    labels.set(entity, label);
    element("labels").append(label);
  });
  room.onRemove((entity) => {
    labels.get(entity)?.remove();
    labels.delete(entity);
  });
  room.onChange("name", (player, name = "") => {
    for (const [entity, label] of labels) if (entity.owner === player.id) label.lastElementChild?.replaceChildren(name);
  });
  room.onEvent("said", ({ speaker, text }) => {
    const hero = room.entities.get(speaker);
    const label = hero && labels.get(hero);
    const bubble = make("q", "", text);
    label?.querySelector("q")?.remove();
    label?.prepend(bubble);
    setTimeout(() => bubble.remove(), 3000 + 50 * text.length);
  });

  return () => {
    for (const [entity, label] of labels) {
      const [left, top] = stage.onPage(
        entity.position.x,
        entity.position.y - (entity.get("sprite") === "king" ? 26 : 16),
      );
      label.style.translate = `${left}px ${top}px`;
      label.style.opacity = `${fog.shows(entity)}`;
    }
  };
}
