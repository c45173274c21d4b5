import { gamepadConfirms } from "./controls";
import { row, type Screen } from "./dom";
import { stepsReady } from "./gen/match.js";
import { MAX_NAME, type Room, SearchState } from "./gen/party.js";
import { explain } from "./gen/sdk/status.js";
import { element, write } from "./page";
import { createShowroom } from "./view/showroom";
import type { Stage } from "./view/stage";

/** How far this page is with the step's module, without which a kart does not answer its driver. */
let module: "loading" | "loaded" | "failed" = "loading";
const settled = stepsReady.then(
  () => (module = "loaded"),
  () => (module = "failed"),
);

const membersOf = (room: Room) => [...room.players.values()].filter((p) => !p.player?.spectator);
/** Each page says when it has the module, so that a leader takes no friend into a match without it. */
const allLoaded = (room: Room) => module === "loaded" && membersOf(room).every((p) => p.get("loaded"));

/** The menu: who is in the party, the search for a match, and the leaderboard. */
export function showParty(room: Room, stage: Stage): Screen {
  const name = element<HTMLInputElement>("name");
  const find = element<HTMLButtonElement>("find");
  const state = () => room.me.get("search")?.state ?? SearchState.Idle;

  function refresh() {
    const leader = room.self.get("leader");
    const members = membersOf(room);
    element("members").replaceChildren(
      ...members.map((p) => {
        const note = p.player?.connected ? `${p.get("points")}` : "away";
        return row(p === room.me ? "me" : "", p.id === leader ? "★" : "", p.get("name") ?? "", note);
      }),
    );
    const leaders = room.self.get("leaders") ?? [];
    element("leaders").replaceChildren(...leaders.map((s) => row("", `${s.rank}.`, s.name, `${s.score}`)));
    if (document.activeElement !== name) name.value = room.me.get("name") ?? "";
    element("leave").hidden = members.length < 2;

    const idle = state() === SearchState.Idle;
    find.disabled = idle ? leader !== room.me.id || !allLoaded(room) : state() === SearchState.Found;
    write("find", idle ? "Find a match" : "Cancel");
    write("search", describeSearch(room));
  }

  for (const prop of ["name", "search", "leader", "leaders", "loaded", "$player"] as const) {
    room.onChange(prop, refresh);
  }
  room.onAdd(refresh);
  room.onRemove(refresh);
  function sayLoaded() {
    if (room.status === "connected") room.me.set("loaded", module === "loaded");
    if (room.status !== "closed") refresh();
  }
  sayLoaded();
  room.onStatus(sayLoaded);
  settled.then(sayLoaded);

  // Each party replaces the handlers of the one before.
  name.maxLength = MAX_NAME;
  name.onchange = () => name.value.trim() && room.me.set("name", name.value);
  find.onclick = () => {
    const idle = state() === SearchState.Idle;
    const asked = idle
      ? room.self.call("findMatch", { queue: "", properties: [] })
      : room.self.call("cancelSearch", {});
    asked.catch((error) => write("search", explain(error)));
  };
  element("share").hidden = !navigator.clipboard; // as on plain HTTP
  element("share").onclick = () =>
    navigator.clipboard.writeText(new URL(`?invite=${room.invite}`, location.href).href).then(
      () => write("search", "The link is copied. Send it to a friend."),
      () => write("search", "The link could not be copied. Tell your friend the code."),
    );
  element("join").onsubmit = () => room.leave(); // and the form loads ?invite=CODE
  element("leave").onclick = () => {
    room.leave();
    location.reload();
  };

  write("code", room.invite ?? "");
  element("party").hidden = false;
  const showroom = createShowroom(stage);
  return {
    draw(dt) {
      if (gamepadConfirms()) find.click();
      showroom.draw(dt);
    },
    close() {
      element("party").hidden = true;
      showroom.close();
    },
  };
}

function describeSearch(room: Room): string {
  const search = room.me.get("search");
  switch (search?.state) {
    case SearchState.Searching:
      return `Searching for ${search.waited} s, with ${search.players} in the queue. Bots will fill empty seats.`;
    case SearchState.Paused:
      return "Waiting for your friend to come back.";
    case SearchState.Found:
      return "Match found.";
    default:
      if (module === "failed") return "The game cannot run here. Reload the page, or try another browser.";
      if (module === "loading") return "Loading the game. If this lasts, reload the page.";
      if (search?.message) return search.message;
      if (membersOf(room).some((p) => p !== room.me && !p.get("loaded"))) {
        return "Waiting for your friend's game to load.";
      }
      return room.self.get("leader") === room.me.id ? "Two against two, rated." : "Your leader starts the search.";
  }
}
