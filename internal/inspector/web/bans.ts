// The list of bans, and the form that bans somebody who is in no room.
import { ban, lift, network } from "./actions.ts";
import { type Bans, request } from "./api.ts";
import { buttons, byId, table, write } from "./dom.ts";
import { share, when } from "./format.ts";
import { findRecordings } from "./recorded.ts";

byId("new-ban").onsubmit = (event) => {
  event.preventDefault();
  const text = byId<HTMLInputElement>("ban-who").value.trim();
  ban(byId<HTMLSelectElement>("ban-kind").value === "user" ? { user: text } : { address: text });
};

export async function refreshBans(): Promise<void> {
  const query = byId<HTMLInputElement>("ban-query").value;
  const { bans, found, complete } = await request<Bans>(`bans?q=${encodeURIComponent(query)}`);
  const doubt = complete ? "" : "; the directory is out of reach, so there may be more";
  write(byId("ban-count"), `${share(bans?.length ?? 0, found)} in force, newest first${doubt}`);
  table(byId("ban-list"), bans ?? [], (ban) => JSON.stringify([ban.user, ban.address]), {
    "Keeps out": ({ user, address }) => [user ? `The account ${user}` : `New guests from ${network(address)}`, "prose"],
    "Because of": (ban) => [ban.guest, "dim"],
    Reason: (ban) => [ban.reason, "prose"],
    Since: (ban) => when(ban.made),
    Until: (ban) => (ban.until ? when(ban.until) : "for ever"),
    "": (ban) => {
      const user = ban.user ?? ban.guest;
      return buttons({ ...(user && { Recordings: () => findRecordings(user) }), Unban: () => lift(ban) });
    },
  });
}
