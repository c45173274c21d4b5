import { isFighting, track } from "../common";
import { ORB_ORBIT, ORB_SPIN, REVIVE_REACH, type Room, type Vec3 } from "../gen/horde.js";
import type { Effects } from "./effects";
import { Gait } from "./gait";
import { LANTERNS, lighting } from "./light";
import { gemModel, heroModel } from "./models";
import { FIRE, type Rgb, SEAT_COLORS, WHITE } from "./palette";
import { above, type Stage } from "./stage";

const SIZE = 1.3;

export function createHeroes(room: Room, stage: Stage, effects: Effects) {
  const bodies = stage.models(heroModel, LANTERNS);
  const pointers = stage.models(gemModel, LANTERNS);
  const heroes = track(room, "hero", (entity) => new Gait(entity.position));

  // Orbs turn with the room's clock, so they need no entities.
  function drawOrbs(centre: Readonly<Vec3>, count: number, color: Rgb) {
    for (let orb = 0; orb < count; orb++) {
      for (let tail = 0; tail < 12; tail++) {
        const angle = ORB_SPIN * room.renderTime + (2 * Math.PI * orb) / count - 0.055 * tail;
        const at = { x: centre.x + ORB_ORBIT * Math.cos(angle), y: 0.9, z: centre.z + ORB_ORBIT * Math.sin(angle) };
        stage.glows.put(at, tail ? 0.5 - 0.03 * tail : 0.75, color, tail ? 0.7 - 0.05 * tail : 2.2);
      }
    }
  }

  function pointTo(friend: Readonly<Vec3>, color: Rgb) {
    const at = lighting.focus.value.clone().sub(friend).setLength(-6).add(lighting.focus.value);
    pointers.put(above(at, 1), 0.4, color, 1.5, 3 * lighting.time.value);
  }

  return (dt: number) => {
    const time = lighting.time.value;
    for (const lantern of lighting.lanterns.value) lantern.w = 0;
    for (const [entity, gait] of heroes) {
      const hero = entity.get("hero");
      if (!hero) continue;
      const at = entity.position;
      const color = SEAT_COLORS[hero.seat];
      const fighting = isFighting(entity);
      const flicker = 1 + 0.04 * Math.sin(11 * time + hero.seat) + 0.03 * Math.sin(23 * time);
      gait.advance(at, dt, 2);
      lighting.lanterns.value[hero.seat].set(at.x, 4, at.z + 0.8, fighting ? 1.5 * flicker : 0.12);
      stage.castShadow(at, 1);
      if (entity.owner !== room.me.id && !stage.shows(at, 0)) pointTo(at, color);

      if (!fighting) {
        bodies.put(above(at, -0.7), SIZE, color, 0.15, gait.yaw);
        if (hero.health > 0) continue;
        stage.rings.put(above(at, 0.1), REVIVE_REACH, color, 0.7 + 0.3 * Math.sin(5 * time));
        stage.rings.put(above(at, 0.1), REVIVE_REACH * hero.revival, WHITE);
        continue;
      }
      bodies.put(above(at, 0.1 * Math.abs(Math.sin(gait.stride))), SIZE, color, 1, gait.yaw, gait.stride);
      const [sin, cos] = [SIZE * Math.sin(gait.yaw), SIZE * Math.cos(gait.yaw)];
      const flame = { x: at.x + 0.6 * cos + 0.3 * sin, y: at.y + 2.35 * SIZE, z: at.z + 0.3 * cos - 0.6 * sin };
      stage.glows.put(flame, 1.1 * flicker, FIRE, 1.6);
      stage.glows.put(flame, 4, FIRE, 0.2);
      stage.rings.put(above(at, 0.05), 1, color, 0.7);
      drawOrbs(at, hero.orbs, color);
      if (gait.speed > 15) effects.burst(above(at, 0.8), color, 3); // only a dash is so fast
    }
  };
}
