import { explain } from "./gen/sdk/status.js";
import { type Entity, ITEMS } from "./gen/village.js";
import { element, make, write } from "./page";
import { icon, stack } from "./pictures";
import type { Visit } from "./visit";

const reply = (words: string) => write("reply", words);

/** Opens a talk with the elder, or the smith's shop. */
export function meet({ me }: Visit, villager: Entity) {
  const sells = villager.get("sprite") === "smith";
  const purse = () => `You have ${me.get("bag")?.get("coin") ?? 0} coins.`;
  write("who", sells ? "The smith" : "The elder");
  reply(sells ? purse() : "…");
  if (!sells) villager.call("talk").then(reply, (error) => reply(explain(error)));

  const wares = [...ITEMS].filter(([, { price }]) => sells && price.size > 0);
  wares.sort(([, a], [, b]) => (a.price.get("coin") ?? 0) - (b.price.get("coin") ?? 0));
  const buttons = wares.map(([item, { title, about, price }]) => {
    const cost = [...price].map(([currency, count]) => stack("span", currency, count));
    const button = make("button", "", icon(item), make("span", "ware", title, make("small", "", about)), ...cost);
    button.onclick = async () => {
      try {
        await villager.call("buy", item);
        reply(`${title}: a fine choice. ${purse()}`);
      } catch (error) {
        reply(explain(error));
      }
    };
    return button;
  });
  element("wares").replaceChildren(...buttons);
  element<HTMLDialogElement>("villager").showModal();
  element("goodbye").focus(); // or Space, the sword's key, would buy the first ware
}
