import { track } from "../common";
import type { Room } from "../gen/horde.js";
import type { Effects } from "./effects";
import { Gait } from "./gait";
import { enemyModels } from "./models";
import { BLOOD, DUSK, FIRE, type Rgb } from "./palette";
import { above, type Stage } from "./stage";

/** By kind, as in swarm.go. */
const LOOKS: { girth: number; rage: Rgb }[] = [
  { girth: 0.7, rage: BLOOD },
  { girth: 0.55, rage: [0.9, 1, 0.1] },
  { girth: 1.7, rage: [1, 0.1, 0.4] },
];

export function createEnemies(room: Room, stage: Stage, effects: Effects) {
  const batches = enemyModels.map((model) => stage.models(model, 5000));
  const enemies = track(room, "enemy", (entity) => ({
    gait: new Gait(entity.position),
    size: 0.85 + 0.3 * Math.random(),
    flash: 0,
  }));

  room.onChange("enemy", (entity, now, before) => {
    const look = enemies.get(entity);
    if (look && now?.wounds !== before?.wounds) look.flash = 1;
  });
  // An enemy that is only "hidden" has left the interest radius, and lives on.
  room.onRemove((entity, reason) => {
    const enemy = entity.get("enemy");
    if (reason !== "destroyed" || !enemy?.hunting) return;
    effects.burst(above(entity.position, 0.5), FIRE, 9 * LOOKS[enemy.kind].girth);
    effects.scorch(entity.position, 1.5 * LOOKS[enemy.kind].girth);
  });

  return (dt: number) => {
    for (const [entity, look] of enemies) {
      const { gait, size } = look;
      const at = entity.position;
      const enemy = entity.get("enemy");
      if (!enemy) continue;
      const { girth, rage } = LOOKS[enemy.kind];
      gait.advance(at, dt, 3 / girth);
      look.flash = Math.max(look.flash - 7 * dt, 0);
      if (!stage.shows(at, 2 * girth)) continue;

      batches[enemy.kind].put(
        at,
        size,
        enemy.hunting ? rage : DUSK,
        enemy.hunting ? 2 : 0.6,
        gait.yaw,
        gait.stride,
        look.flash,
      );
      if (enemy.hunting) {
        stage.castShadow(at, girth);
        stage.glows.put(above(at, 0.5 * girth), 1.6 * girth, rage, 0.55);
      }
    }
  };
}
