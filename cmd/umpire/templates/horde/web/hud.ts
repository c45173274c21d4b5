import { element, myHero, track } from "./common";
import { onKey, onTouch } from "./controls";
import type { Entity, Room } from "./gen/horde.js";
import { DASH_RECHARGE } from "./move";
import { SEAT_COLORS } from "./view/palette";

function write(id: string, text: string | number) {
  const target = element(id);
  if (target.textContent !== String(text)) target.textContent = String(text);
}

function fill(bar: HTMLElement, fraction: number) {
  bar.style.setProperty("--fill", Math.min(Math.max(fraction, 0), 1).toFixed(2));
}

function make(tag: string, ...children: (string | Node)[]) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

const showBanner = (text: string) => write("banner", text);

/** Sets up all that lies over the scene, and returns the function that refreshes it. */
export function createHud(room: Room) {
  const me = myHero(room);
  const showOffer = offerUpgrades(me);
  const showFriends = listFriends(room, me);
  reportNetwork(room);

  const castNova = () => room.serverTime >= (me.get("hero")?.novaAt ?? 0) && me.send("nova");
  onKey("KeyE", castNova);
  onTouch(element("nova"), castNova);

  const over = element<HTMLDialogElement>("over");
  element("again").addEventListener("click", () => room.self.send("again"));

  let novaWait = 1;
  let hurtAt = Number.NEGATIVE_INFINITY;
  room.onChange("hero", (entity, now, before) => {
    if (entity !== me || !now || !before) return;
    if (now.novaAt > before.novaAt) novaWait = now.novaAt - room.serverTime;
    if (now.health < before.health) hurtAt = room.serverTime;
  });

  return () => {
    const status = room.self.get("status");
    const hero = me.get("hero");
    if (!status || !hero) return;
    write("level", status.level);
    write("wave", `Wave ${status.wave}`);
    write("left", status.resting ? "is coming" : `${status.left} left`);
    write("kills", status.kills);
    write("result", `You reached wave ${status.wave}, and slew ${status.kills}.`);
    fill(element("embers"), status.embers / status.needed);
    fill(element("health"), hero.health / hero.maxHealth);
    fill(element("dash"), 1 - (me.predicted?.recharge ?? 0) / DASH_RECHARGE);
    fill(element("nova"), 1 - (hero.novaAt - room.serverTime) / novaWait);
    element("hurt").style.opacity = Math.max(1 - 2 * (room.serverTime - hurtAt), 0).toFixed(2);
    showOffer();
    showFriends();

    const ended = status.over && room.status === "connected";
    if (ended && !over.open) {
      over.showModal();
      over.focus(); // not the button, which a last dash would press
    }
    if (!ended && over.open) over.close();

    if (hero.health === 0 && !status.over) showBanner("You are down. A friend can raise you.");
    else showBanner(status.resting ? "Keep the light alive" : "");
  };
}

function offerUpgrades(me: Entity) {
  const choose = (index: number) => me.get("offer")?.[index] && me.send("choose", index);
  for (const index of [0, 1, 2]) onKey(`Digit${index + 1}`, () => choose(index));

  let shown: unknown;
  return () => {
    const offer = me.get("offer");
    if (offer === shown) return; // values are replaced when they change
    shown = offer;
    const cards = (offer ?? []).map(({ name, effect }, index) => {
      const card = make("button", make("kbd", `${index + 1}`), make("b", name), effect);
      onTouch(card, () => choose(index));
      return card;
    });
    element("offer").replaceChildren(...cards);
  };
}

function listFriends(room: Room, me: Entity) {
  room.onRemove((entity) => bars.get(entity)?.remove()); // before track forgets it
  const bars = track(room, "hero", (entity) => {
    const bar = make("div");
    bar.className = "bar";
    bar.style.setProperty("--ink", `color(srgb-linear ${SEAT_COLORS[entity.get("hero")?.seat ?? 0].join(" ")})`);
    if (entity !== me) element("friends").append(bar);
    return bar;
  });
  return () => {
    for (const [entity, bar] of bars) {
      const hero = entity.get("hero");
      if (hero) fill(bar, hero.health / hero.maxHealth);
    }
  };
}

function reportNetwork(room: Room) {
  const enemies = track(room, "enemy", () => true);
  let before = { bytes: room.stats.bytesReceived, ms: performance.now() };
  setInterval(() => {
    const now = { bytes: room.stats.bytesReceived, ms: performance.now() };
    const rate = (now.bytes - before.bytes) / (now.ms - before.ms);
    before = now;
    write("net", `${enemies.size} enemies in range\n${rate.toFixed(0)} kB/s · ${(room.rtt * 1000).toFixed(0)} ms`);
  }, 1000);
}
