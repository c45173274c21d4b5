import type { Verdict } from "../rules.ts";

const metres = (value: number) => `${value.toFixed(2)} m`;
const milliseconds = (seconds: number) => `${Math.round(seconds * 1000)} ms`;
const amounts = ({ claimed, allowed }: Verdict) => `Claimed ${metres(claimed)}, allowed ${metres(allowed)}`;

/** Plain words for the rules that the panel's cheats break. */
const wordings: Record<string, [title: string, explain?: (verdict: Verdict) => string] | undefined> = {
  speed: ["Too fast", amounts],
  "vertical-speed": ["Rose or fell too fast", amounts],
  gravity: ["Against gravity", amounts],
  wall: ["Through a wall", () => "Stopped at its surface"],
  astray: ["Put back", (v) => `The page was ${metres(v.claimed)} from the server`],
  hover: ["Hovering", () => "Silent in the air, so dropped"],
  clock: ["Clock too fast", () => "Claimed time that has not passed"],
  outage: ["Out of time", () => "Moves were over a second behind, and were dropped"],
  cooldown: ["Fired too soon", (v) => `After ${milliseconds(v.claimed)}, and not ${milliseconds(v.allowed)}`],
  range: ["Forged aim", (v) => `Its length was ${v.claimed.toFixed(1)}, and not 1`],
  cost: ["Out of ink", () => "A shot costs one"],
  "weapon-off": ["Too late", () => "Fired after the round had ended"],
};

export const titleOf = ({ rule }: Verdict) => wordings[rule]?.[0] ?? rule;

export const explanationOf = (verdict: Verdict) => wordings[verdict.rule]?.[1]?.(verdict) ?? verdict.detail;
