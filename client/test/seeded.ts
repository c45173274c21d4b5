// What the tests that damage messages share.

export const RUNS = Number(process.env.FUZZ_RUNS ?? 1500);

/** A linear congruential generator: it returns integers below n. */
export function seeded(seed: number): (n: number) => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return (n) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * n);
  };
}

export function mutate(message: Uint8Array, below: (n: number) => number): Uint8Array {
  const bytes = [...message];
  for (let edits = 1 + below(3); edits > 0; edits--) {
    const at = below(bytes.length);
    const mutations = [
      () => bytes.splice(at, 1, below(256)),
      () => bytes.splice(at, 1, bytes[at] ^ (1 << below(8))),
      () => bytes.splice(at, 0, below(40)),
      () => bytes.splice(at, 0, ...Array(below(11)).fill(0xff)),
      () => bytes.splice(at, 0, ...bytes.slice(below(bytes.length)).slice(0, 30)),
      () => bytes.splice(at, 1 + below(4)),
      () => bytes.splice(at),
    ];
    mutations[below(mutations.length)]();
  }
  return Uint8Array.from(bytes);
}
