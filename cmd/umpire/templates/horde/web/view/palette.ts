/** Linear red, green and blue. Over 1 is brighter than white. */
export type Rgb = readonly [number, number, number];

export const SEAT_COLORS: Rgb[] = [
  [0.08, 0.5, 1],
  [1, 0.62, 0.08],
  [0.35, 1, 0.25],
  [1, 0.3, 0.75],
];

export const WHITE: Rgb = [1, 1, 1];
export const BLACK: Rgb = [0, 0, 0];
export const FIRE: Rgb = [1, 0.5, 0.16];
export const BLOOD: Rgb = [1, 0.1, 0.08];
export const DUSK: Rgb = [0.45, 0.25, 1];
export const RUNE: Rgb = [0.1, 0.95, 0.75];
export const LIGHTNING: Rgb = [0.35, 0.6, 1];
