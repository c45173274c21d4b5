import { canAct } from "./common";
import { onKey } from "./controls";
import type { Entity, Room } from "./gen/horde.js";
import { element, make, onPress } from "./page";

/** Milliseconds for which new cards cannot be chosen. It outlasts a double click, whose second half was meant for the old ones. */
const READING_TIME = 500;

/** Sets up the upgrade cards, and returns the function that refreshes them. */
export function offerUpgrades(room: Room, me: Entity) {
  let shown: { number: number; at: number } | undefined;
  const usableAt = (time: number) => !!shown && time - shown.at > READING_TIME && canAct(room, me);

  // The buttons last from one offer to the next, so that the focus does too.
  const cards = [0, 1, 2].map((card) => {
    const button = make("button");
    const choose = (event: Event) =>
      shown && usableAt(event.timeStamp) && me.send("choose", { offer: shown.number, card });
    onKey(`Digit${card + 1}`, choose);
    onPress(button, choose);
    return button;
  });

  const row = element("offer");
  row.append(...cards);
  return () => {
    const offer = me.get("offer");
    if (!offer?.cards.length) shown = undefined;
    else if (offer.number !== shown?.number) {
      shown = { number: offer.number, at: performance.now() };
      for (const [index, { name, effect }] of offer.cards.entries()) {
        cards[index].replaceChildren(make("kbd", "", `${index + 1}`), make("b", "", name), effect);
      }
    }
    row.hidden = !shown;
    for (const button of cards) button.ariaDisabled = `${!usableAt(performance.now())}`;
  };
}
