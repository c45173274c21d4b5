import { canAct, isFighting, myHero, track } from "./common";
import { onKey } from "./controls";
import { DASH_RECHARGE, type Entity, type Room } from "./gen/horde.js";
import { offerUpgrades } from "./offer";
import { element, make, onPress, write } from "./page";
import { SEAT_COLORS } from "./view/palette";

function fill(bar: HTMLElement, fraction: number) {
  bar.style.setProperty("--fill", Math.min(Math.max(fraction, 0), 1).toFixed(2));
}

const showBanner = (text: string) => write("banner", text);

/** Sets up all that lies over the scene, and returns the function that refreshes it. */
export function createHud(room: Room) {
  const me = myHero(room);
  const showOffer = offerUpgrades(room, me);
  const showFriends = listFriends(room, me);
  reportNetwork(room);

  const castNova = () => canAct(room, me) && me.get("hero")?.nova === 1 && me.send("nova");
  onKey("KeyE", castNova);
  onPress(element("nova"), castNova);

  const over = element<HTMLDialogElement>("over");
  element("again").addEventListener("click", () => room.self.send("again"));

  let hurtAt = Number.NEGATIVE_INFINITY;
  room.onChange("hero", (entity, now, before) => {
    if (entity === me && now && before && now.health < before.health) hurtAt = room.serverTime;
  });

  const heroes = track(room, "hero", () => true);
  const hope = () =>
    [...heroes.keys()].some(isFighting) ? "A friend can raise you." : "Waiting for a friend to come back.";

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
    fill(element("nova"), hero.nova);
    for (const id of ["dash", "nova"]) element(id).ariaDisabled = `${!canAct(room, me)}`;
    element("hurt").style.opacity = Math.max(1 - 2 * (room.serverTime - hurtAt), 0).toFixed(2);
    showOffer();
    showFriends();

    const ended = status.over && room.status === "connected";
    if (ended && !over.open) {
      over.showModal();
      over.focus(); // not the button, which a last dash would press
    }
    if (!ended && over.open) over.close();

    if (hero.health === 0 && !status.over) showBanner(`You are down. ${hope()}`);
    else showBanner(status.resting ? "Keep the light alive" : "");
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
      bar.classList.toggle("away", !!hero?.away);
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
