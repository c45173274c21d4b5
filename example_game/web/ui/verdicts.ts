import type { Verdict } from "../schema.ts";

const metres = (value: number) => `${value.toFixed(2)} m`;
const milliseconds = (seconds: number) => `${Math.round(seconds * 1000)} ms`;

/** Plain words for the rules that the panel's cheats break. */
const wordings: Record<string, [title: string, explain?: (verdict: Verdict) => string] | undefined> = {
  speed: ["Too fast", (v) => `Claimed ${metres(v.claimed)}, got ${metres(v.allowed)}`],
  "vertical-speed": ["Rose or fell too fast", (v) => `Claimed ${metres(v.claimed)}, got ${metres(v.allowed)}`],
  gravity: ["Too high", (v) => `At ${metres(v.claimed)}, where a jump reaches ${metres(v.allowed)}`],
  wall: ["Through a wall", () => "Stopped at its surface"],
  astray: ["Put back", (v) => `The page was ${metres(v.claimed)} from the server`],
  hover: ["Hovering"],
  clock: ["Clock too fast"],
  outage: ["Out of time", () => "Moves were over a second behind, and were dropped"],
  cooldown: ["Fired too soon", (v) => `After ${milliseconds(v.claimed)}, and not ${milliseconds(v.allowed)}`],
  range: ["Forged aim", (v) => `Its length was ${v.claimed.toFixed(1)}, and not 1`],
  cost: ["Out of ink"],
  "weapon-off": ["Shot after the whistle"],
};

export const titleOf = ({ rule }: Verdict) => wordings[rule]?.[0] ?? rule;

export const explanationOf = (verdict: Verdict) => wordings[verdict.rule]?.[1]?.(verdict) ?? verdict.detail;
