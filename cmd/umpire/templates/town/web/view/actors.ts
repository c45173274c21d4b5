import Phaser from "phaser";
import { angleOf } from "../gen/sdk/flat.js";
import { type Entity, ITEMS } from "../gen/village.js";
import { isHero, isMonster, type Visit } from "../visit";
import { burst, riseFrom, slash } from "./effects";
import type { Fog } from "./fog";
import { showLabels } from "./labels";
import type { Stage } from "./stage";

const FEET = 4; // pixels of a sprite below its entity's position
const SWING = 160; // milliseconds
const FLASH = 90; // milliseconds

/** What the page keeps for each entity that it draws. Times are in milliseconds. */
interface Actor {
  image: Phaser.GameObjects.Image;
  shadow?: Phaser.GameObjects.Image;
  /** Where it was in the last frame, and how far it has walked. */
  x: number;
  y: number;
  walked: number;
  movedAt: number;
  bornAt: number;
  hurtAt: number;
  swungAt: number;
}

/** Draws every entity that has a sprite. */
export function showActors(stage: Stage, visit: Visit, fog: Fog) {
  const { room, me } = visit;
  const actors = new Map<Entity, Actor>();
  const drawLabels = showLabels(stage, visit, fog);
  const bars = stage.add.graphics().setDepth(2e4);
  const isLoot = (entity: Entity) =>
    !entity.parent && (entity.get("sprite") === "heart" || ITEMS.has(entity.get("sprite") ?? ""));

  room.onAdd((entity) => {
    const sprite = entity.get("sprite");
    if (!sprite) return;
    const { x, y } = entity.position;
    const image = stage.add.image(x, y, sprite, 0).setOrigin(0.5, 1);
    const floats = entity.parent || sprite === "gate";
    const shadow = floats
      ? undefined
      : stage.add
          .image(x, y, "shadow")
          .setDepth(-1)
          .setScale(image.width / (isLoot(entity) ? 26 : 18));
    actors.set(entity, {
      image,
      shadow,
      x,
      y,
      walked: 0,
      movedAt: -Infinity,
      bornAt: performance.now(),
      hurtAt: -Infinity,
      swungAt: -Infinity,
    });
  });
  room.onChange("sprite", (entity, sprite) => sprite && actors.get(entity)?.image.setTexture(sprite, 0));
  room.onRemove((entity, reason) => {
    const actor = actors.get(entity);
    if (!actor) return;
    actors.delete(entity);
    actor.image.destroy();
    actor.shadow?.destroy();
    if (reason === "hidden") return; // it is still there, in the fog
    if (isLoot(entity)) burst(stage, actor, 0xfff3b0, 4);
    else if (!entity.parent) burst(stage, actor, 0xe0e2e0, actor.image.width ** 2 / 30);
  });

  function swing(hero: Entity, angle: number) {
    const actor = actors.get(hero);
    if (!actor) return;
    actor.swungAt = performance.now();
    slash(stage, actor, angle);
  }
  // The player's own swing is shown at once, without waiting for the server.
  room.onEvent("swung", (angle, hero) => hero !== me && swing(hero, angle));
  room.onEvent("hurt", (damage, victim) => {
    const actor = actors.get(victim);
    if (!actor) return;
    actor.hurtAt = performance.now();
    burst(stage, actor, isHero(victim) ? 0xd9514a : 0xffffff, 5);
    riseFrom(stage, actor, isHero(victim) ? `-${damage}` : `${damage}`, isHero(victim) ? "wound" : "");
    if (victim === me && !matchMedia("(prefers-reduced-motion)").matches) stage.cameras.main.shake(120, 0.0006);
  });
  room.onEvent("crowned", (_, hero) => {
    for (const colour of [0xf9cb4a, 0xf58a68, 0x7fb2ea]) burst(stage, hero.position, colour, 40, 70);
  });

  /** A held thing is where the SDK says, which is with its holder in this very frame. The rest is for show. */
  function drawHeld(entity: Entity, { image }: Actor, holder: Actor, now: number) {
    const { x, y } = entity.position;
    image.setVisible(holder.image.rotation === 0);
    if (entity.get("sprite") === "crown") {
      image.setPosition(x, y - 5 - (Number(holder.image.frame.name) % 2)).setDepth(holder.y + 0.2);
      return;
    }
    const [facing, swung] = [angleOf(entity.rotation), (now - holder.swungAt) / SWING];
    const carried = -Math.PI / 2 + (Math.cos(facing) < -0.5 ? -0.6 : 0.6);
    const aside = Math.abs(Math.sin(facing)) > 0.8 && swung > 1.4 ? 5 : 0; // so that it does not hide the face
    image.setOrigin(0.15, 0.5).setRotation(swung < 1.4 ? facing + 2.6 * (Math.min(swung, 1) - 0.5) : carried);
    image.setPosition(x + aside, (y + holder.y) / 2 - 3).setDepth(y + 0.1);
  }

  function drawBody(entity: Entity, actor: Actor, now: number) {
    const { image } = actor;
    const { x, y } = entity.position;
    const step = Math.hypot(x - actor.x, y - actor.y);
    if (step > 0.02) actor.movedAt = now;
    actor.walked += step;
    const frames = image.texture.frameTotal - 1;
    let lift = 0;

    if (frames === 12) {
      // A person has four frames each for down, right and up.
      const facing = isHero(entity) ? angleOf(entity.rotation) : Math.PI / 2;
      const way = Math.abs(Math.sin(facing)) < 0.8 ? 1 : Math.sin(facing) > 0 ? 0 : 2;
      const stride = now - actor.movedAt < 80 ? Math.floor(actor.walked / 9) % 4 : 0;
      image.setFrame(4 * way + stride).setFlipX(way === 1 && Math.cos(facing) < 0);
    } else if (frames > 1) {
      image.setFrame(Math.floor(now / (now - actor.movedAt < 80 ? 120 : 260) + actor.bornAt + entity.id) % frames);
      if (Math.abs(x - actor.x) > 0.05) image.setFlipX(x < actor.x);
    } else if (isLoot(entity)) {
      const age = (now - actor.bornAt) / 400;
      lift = (age < 1 ? 12 * Math.sin(Math.PI * age) : 1 + Math.sin(age * 2)) - 2;
    }

    const shown = fog.shows(entity);
    const winding = entity.get("winding");
    const fallen = isHero(entity) && entity.get("health")?.now === 0;
    image.setPosition(x + (winding ? Math.sin(now / 15) : 0), y + FEET - lift).setDepth(y);
    image
      .setRotation(fallen ? Math.PI / 2 : 0)
      .setAlpha(isHero(entity) && now - actor.hurtAt < 800 && now % 160 < 80 ? 0.5 : shown);
    if (now - actor.hurtAt < FLASH) image.setTint(0xffffff).setTintMode(Phaser.TintModes.FILL);
    else image.setTint(winding ? 0xb02010 : 0).setTintMode(Phaser.TintModes.ADD);
    actor.shadow?.setPosition(x, y + FEET - 1).setAlpha(shown);
    [actor.x, actor.y] = [x, y];

    const life = entity.get("health");
    if (life && life.now < life.max && (isMonster(entity) || entity !== me)) {
      const [width, top] = [image.width * 0.7, y + FEET + 2];
      bars.fillStyle(0x241b33, shown).fillRect(x - width / 2 - 0.5, top - 0.5, width + 1, 2.5);
      bars
        .fillStyle(isHero(entity) ? 0x8bc95c : 0xd9514a, shown)
        .fillRect(x - width / 2, top, (width * Math.max(life.now, 0)) / life.max, 1.5);
    }
  }

  function draw() {
    const now = performance.now();
    bars.clear();
    for (const [entity, actor] of actors) if (!entity.parent) drawBody(entity, actor, now);
    for (const [entity, actor] of actors) {
      const parent = room.entities.get(entity.parent);
      const holder = parent && actors.get(parent);
      if (holder) drawHeld(entity, actor, holder, now);
    }
    drawLabels();
  }
  return { draw, swing };
}
