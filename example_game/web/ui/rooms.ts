import { type JoinOptions, listRooms, type Room, type RoomInfo } from "../gen/paint.js";
import { explain } from "../gen/sdk/status.js";
import { element, make } from "./dom.ts";

/** The room that the page's address asks for. With no query, the server picks one. A link that was cut short finds none. */
export function roomInAddress(): JoinOptions {
  const query = new URLSearchParams(location.search);
  return {
    invite: query.get("invite") ?? undefined,
    room: query.get("room")?.trim(),
    create: query.has("new"),
    private: query.get("new") === "private",
  };
}

/** Connects the dialog with the invite link and the list of rooms. */
export function setUpRooms(room: Room): void {
  const invite = new URL(`?${new URLSearchParams({ invite: room.invite ?? "" })}`, location.href).href;
  // A refresh should come back to this room, not make another or look for one that has gone.
  const asked = roomInAddress();
  if (asked.create || asked.invite || (asked.room && asked.room !== room.id)) history.replaceState(null, "", invite);

  const dialog = element<HTMLDialogElement>("rooms");
  const link = element<HTMLInputElement>("invite");
  const copy = element("copy");
  link.value = invite;
  link.onfocus = () => link.select();
  // Only secure pages have a clipboard.
  copy.hidden = !isSecureContext;
  copy.onclick = async () => {
    copy.textContent = await navigator.clipboard.writeText(invite).then(
      () => "Copied",
      () => "Copy it by hand",
    );
  };

  // Leaving frees the seat at once. A page that only goes away keeps it for a while.
  dialog.onclick = (event) => {
    const anchor = (event.target as Element).closest("a");
    if (anchor && !event.ctrlKey && !event.metaKey && !event.shiftKey) room.leave();
    else if (event.target === dialog) dialog.close();
  };
  dialog.onclose = () => element("show-rooms").blur();
  element("show-rooms").onclick = async () => {
    copy.textContent = "Copy";
    dialog.showModal();
    const rows = await listRooms({ type: room.type }).then(
      (rooms) => (rooms.length ? rooms.map((info) => row(info, room)) : [make("li", "", "No public rooms yet")]),
      (error) => [make("li", "", explain(error))],
    );
    element("room-list").replaceChildren(...rows);
  };
}

function row({ id, players, maxPlayers, locked, metadata }: RoomInfo, current: Room): HTMLElement {
  const link = make("a", "button", "Join");
  link.href = `?${new URLSearchParams({ room: id })}`;
  const closed = id === current.id ? "You are here" : locked || players >= maxPlayers ? "Full" : "";
  const about = make("span", "", `${players}/${maxPlayers} · ${metadata.stage ?? ""}`);
  return make("li", "", make("b", "", metadata.name ?? id), about, closed ? make("em", "", closed) : link);
}
