import { track } from "../common";
import { ARENA_RADIUS, PickupKind, type Room } from "../gen/horde.js";
import type { Effects } from "./effects";
import { createGround, hash } from "./ground";
import { lighting } from "./light";
import { gemModel, stoneModel, tuftModel } from "./models";
import { BLACK, type Rgb, RUNE } from "./palette";
import { above, type Stage } from "./stage";

const PICKUP_LOOKS: Record<number, { size: number; color: Rgb }> = {
  [PickupKind.Ember]: { size: 0.24, color: RUNE },
  [PickupKind.Heart]: { size: 0.55, color: [1, 0.25, 0.45] },
  [PickupKind.Flare]: { size: 0.65, color: [1, 0.85, 0.3] },
};

function scatter(count: number, seed: number) {
  const within = (n: number) => 2.4 * ARENA_RADIUS * (hash(n) - 0.5);
  return Array.from({ length: count }, (_, i) => ({ x: within(i + seed), y: 0, z: within(1.7 * i - seed) }));
}

export function createScenery(room: Room, stage: Stage) {
  stage.scene.add(createGround());
  const stones = track(room, "stone", (entity) => entity.get("stone")?.radius ?? 1);
  const stoneBatch = stage.models(stoneModel, 100);
  const tufts = scatter(1300, 0.3);
  const tuftBatch = stage.models(tuftModel, tufts.length);
  const fireflies = scatter(500, 0.8);

  return () => {
    const time = lighting.time.value;
    for (const [{ position, id }, radius] of stones) {
      if (!stage.shows(position, 7)) continue;
      stoneBatch.put(position, radius, RUNE, 1, id);
      stage.castShadow(position, 1.9 * radius);
      stage.glows.put(above(position, 3.5 * radius), 2.6 * radius, RUNE, 0.55 + 0.1 * Math.sin(2 * time + id));
    }
    tufts.forEach((at, i) => {
      if (stage.shows(at, 1)) tuftBatch.put(at, 0.6 + 0.7 * hash(i), BLACK, 0, i + 0.15 * Math.sin(2 * time + at.x));
    });
    fireflies.forEach((home, i) => {
      const at = { x: home.x + 2 * Math.sin(0.3 * time + i), y: 3 + Math.sin(0.5 * time + 2 * i), z: home.z };
      stage.glows.put(at, 0.16, [0.7, 1, 0.4], 1.4 * Math.max(Math.sin(time + 3 * i), 0));
    });
  };
}

export function createPickups(room: Room, stage: Stage, effects: Effects) {
  const pickups = track(room, "pickup", (entity) => PICKUP_LOOKS[entity.get("pickup")?.kind ?? PickupKind.Ember]);
  const batch = stage.models(gemModel, 3000);
  room.onEvent("collected", (kind, hero) => {
    effects.burst(above(hero.position, 1), PICKUP_LOOKS[kind].color, kind === PickupKind.Ember ? 2 : 30);
  });

  return () => {
    for (const [{ position, id }, { size, color }] of pickups) {
      const spin = 3 * lighting.time.value + id;
      const at = above(position, size + 0.4 + 0.12 * Math.sin(spin));
      batch.put(at, size, color, 1, spin);
      stage.glows.put(at, 3.5 * size, color, 0.6);
    }
  };
}
