import { complain } from "./chat";
import { element, write } from "./page";
import { stack } from "./pictures";
import { nameOf, type Visit } from "./visit";

/** Milliseconds after an offer changes in which Agree does nothing, so that a swap cannot catch a finger on its way. */
const SECOND_LOOK = 700;

/** Shows the server's view of a trade for as long as there is one. */
export function showTrades({ room, me, signal }: Visit) {
  const dialog = element<HTMLDialogElement>("trade");
  const agree = element<HTMLButtonElement>("agree");
  /** The player's offer, which runs ahead of the server's copy while they tap. */
  let offered = new Map<string, number>();
  /** What each box holds. */
  const shown = new Map<string, string>();
  let looking: number | undefined;

  function change(item: string, by: number) {
    offered.set(item, (offered.get(item) ?? 0) + by);
    me.call("offer", offered).catch((error) => {
      complain(error);
      offered = new Map(me.get("deal")?.mine);
      show();
    });
    lookAgain();
    show();
  }

  /** Fills a box with stacks. A tap on one moves some of it into the offer, or with -1 out of it. */
  function fill(id: string, items: Iterable<[string, number]>, way = 0) {
    const some = [...items].filter(([, count]) => count > 0);
    if (shown.get(id) === `${some}`) return; // new buttons would lose a click that is under way
    shown.set(id, `${some}`);
    const stacks = some.map(([item, count]) => {
      const made = stack(way ? "button" : "span", item, count);
      if (way) made.onclick = () => change(item, way * (count >= 20 ? 5 : 1));
      return made;
    });
    element(id).replaceChildren(...stacks);
  }

  function lookAgain() {
    clearTimeout(looking);
    looking = setTimeout(() => {
      looking = undefined;
      if (!signal.aborted) showAgreement();
    }, SECOND_LOOK);
  }

  function showAgreement() {
    const deal = me.get("deal");
    agree.disabled = !deal || deal.iAgree || looking !== undefined;
    write("agree", deal?.iAgree ? "Waiting…" : "Agree");
    write("their-side", deal?.theyAgree ? "You get: they agree" : "You get");
  }

  function show() {
    const deal = me.get("deal");
    if (!deal) {
      offered = new Map();
      dialog.close();
      return;
    }
    write("partner", `Trade with ${nameOf(room, room.entities.get(deal.with))}`);
    const kept = [...(me.get("bag") ?? [])].map(([item, count]): [string, number] => [
      item,
      count - (offered.get(item) ?? 0),
    ]);
    fill("kept", kept, 1);
    fill("mine", offered, -1);
    fill("theirs", deal.theirs);
    showAgreement();
    if (!dialog.open) dialog.showModal();
  }

  room.onChange("deal", (_, now, before) => {
    if (now?.number !== before?.number) lookAgain();
    show();
  });
  room.onChange("bag", show);
  agree.addEventListener("click", () => me.call("agree", me.get("deal")?.number ?? 0).catch(complain), { signal });
  dialog.addEventListener("close", () => !dialog.open && me.has("deal") && me.send("decline"), { signal });

  offered = new Map(me.get("deal")?.mine); // a reloaded page may be in the middle of one
  show();
}
