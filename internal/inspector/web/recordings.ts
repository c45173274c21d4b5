// The list of recordings, of all or of one user.
import { request } from "./api.ts";
import { buttons, byId, table, write } from "./dom.ts";
import { clip, share, when } from "./format.ts";
import { addressed, clock, type Files, outcome, query } from "./recorded.ts";

const size = (bytes: number) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

export async function refreshRecordings(): Promise<void> {
  const user = addressed("user");
  const q = byId<HTMLInputElement>("file-query").value;
  const { files, found, unread } = await request<Files>(`recordings?${query({ q, user })}`);
  write(byId("file-user"), user && `of ${clip(user, 40)}`);
  byId("all-files").hidden = !user;
  const searching = unread ? `; ${unread} more to search` : "";
  write(byId("file-count"), `${share(files.length, found)}, newest first${searching}`);
  table(byId("file-list"), files, (file) => file.name, {
    Room: ({ name, type, room }) =>
      buttons({ [type ? `${type} · ${room}` : name]: () => location.assign(`#${query({ recording: name, user })}`) }),
    Began: (file) => (file.type ? when(file.started) : ""),
    "#Length": (file) => clock(file.seconds),
    "#Size": (file) => [size(file.bytes), "dim"],
    "#Players": (file) => `${file.players}`,
    "#Refusals": ({ tally: [refused] }) => [`${refused}`, refused ? "" : "dim"],
    Outcome: (file) => outcome(file.tally),
    Note: ({ problem, open, held }) =>
      problem
        ? [problem, "prose warn"]
        : [[open && "open", held && "held for a ban"].filter(Boolean).join(", "), "dim"],
  });
}
