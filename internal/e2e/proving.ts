// A player of testdata/proving, in a real page with the SDK that the server serves.
import { expect } from "vitest";
import type { Control, JoinOptions, Room } from "../../client/src/index.ts";
import { PATIENCE } from "./support.ts";

export const PROVING = "./internal/e2e/testdata/proving";

declare global {
  var room: Room;
  var player: {
    control?: Control | undefined;
    /** Metres a second, to and fro along x. */
    speed: number;
    steps: number;
    /** The most steps that one frame ran. */
    mostSteps: number;
    /** The room's time that the first frame since the tab was shown drew. */
    drawnOnReturn?: number | undefined;
    corrections: number;
    /** Changes of status, and entities that came or went, since joining. */
    happenings: string[];
  };
}

/** A page, as far as running code in it goes. */
export interface Script {
  evaluate<R, A>(code: string | ((argument: A) => R | Promise<R>), argument?: A): Promise<R>;
}

/** Joins, and runs the game's loop on animation frames. */
export async function play(page: Script, options: JoinOptions = {}): Promise<void> {
  await page.evaluate('import("/umpire/umpire.js").then((sdk) => { globalThis.join = sdk.join })');
  await page.evaluate(async (options) => {
    globalThis.room = await (globalThis as unknown as { join(options: JoinOptions): Promise<Room> }).join(options);
    globalThis.player = { speed: 0, steps: 0, mostSteps: 0, corrections: 0, happenings: [] };
    room.onControl((_, control) => {
      player.control = control;
    });
    room.onStep((dt) => {
      if (player.control) player.control.position.x += player.speed * dt * (player.steps % 120 < 60 ? 1 : -1);
      player.steps++;
    });
    room.onCorrection(() => player.corrections++);
    room.onStatus((status) => player.happenings.push(status));
    room.onAdd((entity) => player.happenings.push(`add ${entity.id}`));
    room.onRemove((entity) => player.happenings.push(`remove ${entity.id}`));
    player.happenings = [];
    document.onvisibilitychange = () => {
      player.drawnOnReturn = undefined;
    };
    requestAnimationFrame(function frame() {
      const before = player.steps;
      room.update();
      player.drawnOnReturn ??= room.renderTime;
      player.mostSteps = Math.max(player.mostSteps, player.steps - before);
      requestAnimationFrame(frame);
    });
  }, options);
}

/** Runs along x, and returns where the server has the player once it agrees. */
export async function run(page: Script, metres: number): Promise<number> {
  const goal = await page.evaluate((metres) => {
    const goal = (player.control?.position.x as number) + metres;
    const stop = room.onStep((dt) => {
      const position = player.control?.position as { x: number };
      position.x = Math.min(goal, position.x + 4 * dt);
      if (position.x === goal) stop();
    });
    return goal;
  }, metres);
  const there = (goal: number) =>
    [...room.entities.values()].some((e) => e.control && Math.abs(e.latest.position.x - goal) < 0.01);
  await expect.poll(() => page.evaluate(there, goal), { timeout: PATIENCE }).toBe(true);
  return goal;
}
