import { myHero } from "../common";
import type { Room } from "../gen/horde.js";
import { Effects } from "./effects";
import { createEnemies } from "./enemies";
import { createHeroes } from "./heroes";
import { lighting } from "./light";
import { createPickups, createScenery } from "./scenery";
import type { Stage } from "./stage";

/** Sets up the scene, and returns the function that draws a frame of dt seconds. */
export function createView(room: Room, stage: Stage) {
  const me = myHero(room);
  const effects = new Effects(room, stage);
  const layers = [
    createScenery(room, stage),
    createEnemies(room, stage, effects),
    createPickups(room, stage, effects),
    createHeroes(room, stage, effects),
  ];
  return (dt: number) => {
    lighting.time.value += dt;
    stage.follow(me.position, dt);
    for (const draw of layers) draw(dt);
    effects.draw();
    stage.render(dt);
  };
}
