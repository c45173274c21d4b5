import type { Room } from "../gen/paint.js";
import { element, make } from "./dom.ts";

/** Offers the last round, which plays in a frame over the game so that the player keeps their seat. */
export function setUpCinema(room: Room): HTMLDialogElement {
  const cinema = element<HTMLDialogElement>("cinema");
  const buttons = document.querySelectorAll<HTMLElement>(".watch");
  const offer = () => {
    for (const button of buttons) button.hidden = !room.self.get("lastRound");
  };
  room.onChange("lastRound", offer);
  offer();

  const open = () => {
    const src = `?${new URLSearchParams({ replay: room.self.get("lastRound") ?? "" })}`;
    cinema.replaceChildren(Object.assign(make("iframe", ""), { src, title: "The last round" }));
    cinema.showModal();
  };
  for (const button of buttons) button.onclick = open;
  cinema.onclose = () => {
    cinema.replaceChildren();
    (document.activeElement as HTMLElement | null)?.blur(); // or Space would press the button again, and not jump
    window.focus();
  };
  return cinema;
}
