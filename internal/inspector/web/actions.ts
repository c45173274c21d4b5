// What an operator can do. Each action asks first, in a dialog that says what it will fall on.
import { type Player, type Reach, request, type Target } from "./api.ts";
import { byId, make, write } from "./dom.ts";
import { age, nameOf, sentence } from "./format.ts";

interface Question {
  /** The button's text, and the start of the title. */
  verb: string;
  subject: string;
  /** The player's id, which stays apart so that no name can hide or reorder it. */
  entity?: string | undefined;
  /** Says what will happen. The action cannot be taken until it has. */
  explain(): Promise<string> | string;
  needsReason: boolean;
  act(): Promise<unknown>;
}

const dialog = byId<HTMLDialogElement>("ask");
const confirm = byId<HTMLButtonElement>("confirm");
const reason = byId<HTMLInputElement>("reason");
const duration = byId<HTMLSelectElement>("duration");
let asked: Question | undefined;

const DURATIONS = {
  "10 minutes": 600,
  "1 hour": 3600,
  "1 day": 86_400,
  "1 week": 604_800,
  "30 days": 2_592_000,
  "For ever": Number.POSITIVE_INFINITY,
};

/** Runs a step of the question that is open, and shows there why it failed. */
async function attempt<T>(step: () => Promise<T> | T, then: (result: T) => void): Promise<void> {
  const question = asked;
  confirm.disabled = true;
  write(byId("failure"), "");
  try {
    const result = await step();
    if (asked === question) then(result);
  } catch (error) {
    if (asked === question) write(byId("failure"), sentence((error as Error).message));
  }
  if (asked === question) confirm.disabled = !byId("effect").textContent;
}

function ask(question: Question): void {
  asked = question;
  reason.value = "";
  write(byId("verb"), question.verb);
  write(byId("subject"), question.subject.replace(/^(.{40}).+/su, "$1…"));
  write(byId("subject-id"), question.entity ? ` ${question.entity}` : "");
  write(byId("effect"), "");
  write(confirm, question.verb);
  byId("reason-field").hidden = !question.needsReason;
  byId("duration-field").hidden = true;
  dialog.onsubmit = (event) => {
    event.preventDefault();
    attempt(question.act, () => dialog.close());
  };
  dialog.showModal();
  attempt(question.explain, (effect) => write(byId("effect"), effect));
}

byId("cancel").onclick = () => dialog.close();

export function kick(room: string, player: Player): void {
  ask({
    verb: "Kick",
    subject: nameOf(player),
    entity: player.entity,
    explain: () => `This seat of ${player.user} ends. They can join again at once.`,
    needsReason: true,
    act: () => request(`rooms/${encodeURIComponent(room)}/kick`, { key: player.key, reason: reason.value }),
  });
}

/** Names an address as a ban covers it. */
export const network = (address = "") => (address.includes(":") && address !== "::1" ? `${address}/64` : address);

function effectOf({ user }: Target, { kind, address, longestSeconds, unknown }: Reach): string {
  const onAddress =
    `New guests from ${network(address) || "that address"} are kept out, whoever they are, for at most ${age(longestSeconds)}. ` +
    "Accounts there, and others who are already playing, are spared. A longer ban on the address stands.";
  const doubt = `Nobody on this server is playing as “${user}”. Check it: a player's name or address is not their account. `;
  return {
    account: `${unknown ? doubt : ""}This bans the account “${user}”, in place of any ban that it has. Its seats end, and it cannot join any room. Its address is not banned.`,
    guest: `${user} is ${unknown ? "not this server's guest. If they are another's," : "a guest, so"} their seat ends and their address is banned. ${onAddress}`,
    lasting: `${user} is a guest who stays. Their seats end, and they cannot join any room. ${unknown ? "If they are on another server, their" : "Their"} address is banned too, unless it is a proxy's. ${onAddress}`,
    address: `This bans an address, and ends no seat. ${onAddress}`,
    seat: `${user} is a guest whose address, ${address}, is a proxy's. Only their seat ends, and they can join again at once. The proxy must pass on their address: see Config.Proxies.`,
  }[kind];
}

/** Offers the durations that a ban of this reach can have. */
function offerDurations({ kind, longestSeconds }: Reach): void {
  const limit = (kind !== "lasting" && longestSeconds) || Number.POSITIVE_INFINITY;
  const choices = Object.entries(DURATIONS).filter(([, seconds]) => seconds <= limit);
  if (choices.at(-1)?.[1] !== limit) choices.push([age(limit), limit]);
  duration.replaceChildren(...choices.map(([text, value]) => Object.assign(make("option", "", text), { value })));
  duration.selectedIndex = Math.min(1, choices.length - 1);
  byId("duration-field").hidden = kind === "seat";
}

export function ban(target: Target, player?: Player): void {
  ask({
    verb: "Ban",
    subject: player ? nameOf(player) : (target.user ?? target.address ?? ""),
    entity: player?.entity,
    async explain() {
      const reach = await request<Reach>("bans/reach", target);
      offerDurations(reach);
      return effectOf(target, reach);
    },
    needsReason: true,
    act() {
      const seconds = Number(duration.value);
      const lasting = Number.isFinite(seconds) ? { seconds } : { forever: true };
      return request("bans/add", { ...target, ...lasting, reason: reason.value });
    },
  });
}

export function lift({ user, address }: Target): void {
  ask({
    verb: "Unban",
    subject: user ?? network(address),
    explain: () => (user ? "The account can join again." : "New guests can join from this address again."),
    needsReason: false,
    act: () => request("bans/lift", { user, address }),
  });
}
