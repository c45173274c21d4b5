// What a modified page could try. None of it is known to the server, whose ordinary rules defeat it all.
import {
  box,
  type CharacterConfig,
  type CharacterInput,
  type CharacterState,
  Level,
  RUN_SPEED,
  stepCharacter,
  type Vec3,
} from "./gen/paint.js";

export const cheatList = {
  wallhack: ["Wallhack", "Draw all that this page was sent, through the walls"],
  speed: ["Speed", `Run at 20 m/s instead of ${RUN_SPEED}`],
  clock: ["Fast clock", "Make this page's time pass 3 times as fast"],
  teleport: ["Teleport", "Leap 8 m toward your aim, again and again"],
  blink: ["Blink", "Wait, then cover the saved distance in one step"],
  fly: ["Fly", "Rise 5 m and stay there"],
  hover: ["Hover", "Jump, then send no more moves"],
  walls: ["No walls", "Walk through walls and platforms"],
  stubborn: ["Disobey", "Acknowledge corrections without applying them. Try it with another cheat."],
  rapid: ["Rapid fire", "Fire 30 times a second instead of 10"],
  aim: ["Forged aim", "Send an aim 3 times too long, for faster shots"],
} as const;

export type Cheat = keyof typeof cheatList;

const emptyArena = new Level();
emptyArena.add({ shape: box({ x: 1000, y: 1, z: 1000 }), position: { x: 0, y: -0.5, z: 0 } });

export class Cheats {
  readonly on = new Set<Cheat>();
  #real = performance.now();
  #claimed = this.#real;
  #sinceLeap = 0;
  #last: Vec3 | undefined;

  get any(): boolean {
    return this.on.size > 0;
  }

  /** The clock that the SDK is given. */
  readonly now = (): number => {
    const real = performance.now();
    this.#claimed += (real - this.#real) * (this.on.has("clock") ? 3 : 1);
    this.#real = real;
    return this.#claimed;
  };

  /** Forgets where the last body was. */
  reset(): void {
    this.#last = undefined;
  }

  /** Takes the place of stepCharacter. */
  step(
    config: CharacterConfig,
    level: Level,
    state: CharacterState,
    wish: CharacterInput,
    yaw: number,
    dt: number,
  ): void {
    const facing = { x: Math.sin(yaw), z: Math.cos(yaw) };
    const { on } = this;
    if (on.has("stubborn") && this.#last) state.position = { ...this.#last };
    const height = state.position.y;
    const leap = (by: Pick<Vec3, "x" | "z">, metres: number) => {
      state.position = { x: state.position.x + by.x * metres, y: height, z: state.position.z + by.z * metres };
      this.#sinceLeap = 0;
    };

    const hovering = on.has("hover") && state.velocity.y < 0;

    this.#sinceLeap += dt;
    if (on.has("teleport") && this.#sinceLeap > 1.2) leap(facing, 8);
    else if (on.has("blink") && this.#sinceLeap > 0.8) leap(wish.x || wish.z ? wish : facing, 6);
    else if (!on.has("blink") && !hovering) {
      if (on.has("fly")) state.velocity.y = Math.min(6, (5 - height) * 10);
      const input = { ...wish, jump: wish.jump || on.has("hover") };
      stepCharacter(config, on.has("walls") ? emptyArena : level, state, input, dt);
    }
    this.#last = { ...state.position };
  }
}
