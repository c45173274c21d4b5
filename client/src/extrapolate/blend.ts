// How much of which guesses is drawn. Go's internal/extrapolate has the reasons, and holds this to its vectors.
import { OP_GUESS } from "../protocol.ts";
import { Writer } from "../writer.ts";

const MAX_TERMS = 8;
const TRAVEL = 0.25; // about how many seconds a guess moves for
const PACE = 1.5; // times its own speed that a fade may move an entity at
const LEAST = 1e-4; // the share under which a term is dropped
const WEIGHT_UNIT = 4096;

/** The guess from the sync at the server time `base`. @internal */
export interface Term {
  readonly base: number;
  /** From 0 to 1, of what the terms before it leave. */
  weight: number;
  /** Of the whole pose. */
  share: number;
}

/** From the interpolated pose, go each term's weight of the way to its guess, from the last term to the first. @internal */
export class Blend {
  /** The server time being drawn. */
  now = 0;
  /** Oldest first. */
  terms: Term[] = [];

  /** Moves to a server time, given that of the newest sync. Returns the term that this began, if it did. */
  moveTo(now: number, newest: number): Term | undefined {
    if (now < this.now) this.terms = []; // The clock was set back.
    this.#fade(now, newest);
    const { terms } = this;
    const late = now > newest;
    const began = late && terms.length < MAX_TERMS && terms.at(-1)?.base !== newest;
    if (began) terms.push({ base: newest, weight: 1, share: 0 });
    this.now = now;
    let left = 1;
    for (const term of terms) {
      // With no room for another term, the last stands in for all later syncs.
      if (term === terms.at(-1) && (late || terms.length === MAX_TERMS)) term.share = left;
      term.weight = term.share < left ? term.share / left : 1;
      left -= term.share;
    }
    return began ? terms.at(-1) : undefined;
  }

  /** Lowers the shares of the terms that have been overtaken, so that together they keep to the pace. */
  #fade(now: number, newest: number): void {
    const { terms } = this;
    const late = now > newest;
    const most = PACE * (now - this.now);
    const fading = terms.at(-1)?.base === newest || terms.length === MAX_TERMS ? terms.slice(0, -1) : terms;
    let moved = 0; // in seconds at an entity's speed
    const fades = fading.map(({ base, share }) => {
      const lead = Math.max(now - base, 1e-6);
      const apart = lead + Math.min(lead, TRAVEL);
      const fade = Math.min(most / apart, share);
      moved += fade * (late ? newest - base : Math.max(apart - TRAVEL, 0));
      return fade;
    });
    for (const [i, term] of fading.entries()) term.share -= fades[i] * (moved > most ? most / moved : 1);
    this.terms = terms.filter(({ base, share }) => share >= LEAST || base === newest);
  }

  /** Returns the op that tells the server of it. It must have a term. */
  encode(tickRate: number): Uint8Array {
    const w = new Writer();
    const first = this.terms[0].base;
    for (const { base, weight } of this.terms) {
      w.uint(Math.round((base - first) * tickRate)).uint(Math.round(weight * WEIGHT_UNIT));
    }
    const terms = w.take();
    w.byte(OP_GUESS).uint(Math.round(first * tickRate));
    return w
      .int(Math.trunc((this.now - first) * 1e6))
      .bytes(terms)
      .take();
  }
}
