import {
  ARENA_RADIUS,
  DASH_RECHARGE,
  DASH_SPEED,
  type Keys,
  type Runner,
  type Step,
  stepCharacter,
} from "./gen/horde.js";

/** The twin of step in move.go. Change both, and run `npm test`. */
export const step: Step<Runner, Keys> = (level, s, keys, dt) => {
  const { x, z, dash } = s.speed === 0 ? { x: 0, z: 0, dash: false } : keys;
  s.recharge = Math.max(s.recharge - dt, 0);
  const length = Math.sqrt(x * x + z * z);
  if (dash && s.recharge === 0 && length > 0) {
    s.velocity = { x: (x / length) * DASH_SPEED, y: 0, z: (z / length) * DASH_SPEED };
    s.recharge = DASH_RECHARGE;
    s.dashes++;
  }

  stepCharacter({ speed: s.speed }, level, s, { x, z, jump: false }, dt);

  const p = s.position;
  const out = Math.sqrt(p.x * p.x + p.z * p.z) / ARENA_RADIUS;
  if (out > 1) s.position = { x: p.x / out, y: p.y, z: p.z / out };
};
