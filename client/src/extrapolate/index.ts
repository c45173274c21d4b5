// Draws entities on when syncs are late, as "umpire-client/extrapolate". It is a plugin, for room types that ask for it.
import { identity, type Samples } from "../interpolation.ts";
import { lerp, nlerp, type Quat } from "../math.ts";
import type { Session } from "../session.ts";
import { Blend, type Term } from "./blend.ts";
import { Path, reach, type Settings } from "./path.ts";

/** An entity's path from one sync. It outlasts the samples that it was made from. */
interface Guess {
  /** The entity's count of teleports. */
  life: number;
  rotation: Quat;
  path: Path;
}

function install({ playhead, replica, contract, solids, welcome, host }: Session): void {
  const slot = contract.slots.index("$extrapolate");
  const blend = new Blend();
  const guesses = new WeakMap<Term, Map<Samples | undefined, Guess>>();
  const [near, far] = reach(welcome);
  const scratch = identity();
  // A callback moves the playhead back, to see where its news really happened.
  const current = () => playhead.sought === blend.now;

  function guess(samples: Samples, settings: Settings): Guess {
    const life = samples.read(scratch, playhead.newest, 0);
    const at = { ...scratch.position };
    const rotation = { ...scratch.rotation };
    // The position some syncs before the newest, or the first since a teleport or since syncs were skipped.
    const before = (syncs: number) => {
      let sync = Math.max(playhead.newest - syncs, playhead.oldest);
      while (samples.read(scratch, sync, 0) !== life) sync++;
      return { ...scratch.position };
    };
    return { life, rotation, path: new Path(settings, at, before(near), before(far), welcome) };
  }

  playhead.onDraw = () => {
    const term = blend.moveTo(playhead.sought, playhead.newestTime);
    if (!term) return;
    const made = new Map<Samples, Guess>();
    for (const { samples, values } of replica.copies.values()) {
      if (samples && values[slot]) made.set(samples, guess(samples, values[slot] as Settings));
    }
    guesses.set(term, made);
  };

  playhead.mix = (out, samples, life) => {
    for (let i = current() ? blend.terms.length : 0; i--; ) {
      const term = blend.terms[i];
      const made = guesses.get(term)?.get(samples);
      if (!made || made.life !== life) continue;
      const position = made.path.at(blend.now - term.base, solids.level);
      Object.assign(out.position, lerp(out.position, position, term.weight));
      Object.assign(out.rotation, nlerp(out.rotation, made.rotation, term.weight));
    }
  };

  host.claim = () => (current() && blend.terms.length ? blend.encode(welcome.tickRate) : undefined);
}

/** The plugin for a room type that has `Extrapolate` set on the server. */
export const extrapolate: (session: never) => void = install;
