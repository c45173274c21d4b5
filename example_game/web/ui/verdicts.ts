import type { Verdict } from "../gen/paint.js";

type Explain = (verdict: Verdict) => string;

/** Compares a verdict's two amounts, in a unit of which `scale` make one of theirs, with a decimal only if they need it. */
function compare(what: string, scale: number, unit: string): Explain {
  return ({ claimed, allowed }) => {
    for (const places of [0, 1]) {
      const [tried, limit] = [claimed, allowed].map((amount) => Number((amount * scale).toFixed(places)));
      if (tried !== limit) return `${what} ${tried}${unit}, where the limit is ${limit}${unit}`;
    }
    return "Only just past the limit";
  };
}

const step = compare("A step of", 100, " cm");

/** Plain words for the rules that the panel's cheats break. */
const wordings: Record<string, [title: string, explanation: string | Explain] | undefined> = {
  speed: ["Too fast", step],
  "server-speed": ["Too fast", "Too many steps at once"],
  "vertical-speed": ["Rose or fell too fast", step],
  gravity: ["Against gravity", compare("A height of", 100, " cm")],
  wall: ["Through a wall", "Stopped at its surface"],
  astray: ["Put back", "The page and the server had drifted apart"],
  "no-ack": ["Disobeyed", "A correction was ignored"],
  hover: ["Hovering", "Silent in the air, so dropped"],
  clock: ["Clock too fast", "Claimed time that has not passed"],
  outage: ["Out of time", "Moves were over a second behind, and were dropped"],
  cooldown: ["Fired too soon", compare("A wait of", 1000, " ms")],
  range: ["Forged aim", compare("A strength of", 100, "%")],
  cost: ["Out of ink", "A shot costs one"],
  "weapon-off": ["Too late", "Fired after the round had ended"],
  "rate-limit": ["Too chatty", "Four lines at once, and then one a second"],
};

const wordingOf = ({ rule }: Verdict) => wordings[rule] ?? (["Refused", "The server did not allow that"] as const);

export const titleOf = (verdict: Verdict) => wordingOf(verdict)[0];

export function explanationOf(verdict: Verdict): string {
  const [, explanation] = wordingOf(verdict);
  return typeof explanation === "string" ? explanation : explanation(verdict);
}
