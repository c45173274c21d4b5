// Turns the server's square cells into glossy puddles. Each pixel takes the colour that weighs most among the
// nine nearest cells, and is lit by how that weight slopes.
import { colours } from "./pen.ts";

/** Pixels along a cell's side. */
export const SIDE = 20;
const PIXELS = SIDE * SIDE;
const FLOOR = [
  [241, 237, 245],
  [234, 230, 240],
];

// A quadratic B-spline, whose three pieces sum to 1, and its derivative.
const spline = (piece: number, t: number) => [0.5 * (1 - t) ** 2, 0.5 + t * (1 - t), 0.5 * t * t][piece];
const derivative = (piece: number, t: number) => [t - 1, 1 - 2 * t, t][piece];

/** Tabulates a function of a neighbour's column and row, and a pixel's place in the middle cell. */
const table = (f: (i: number, j: number, s: number, t: number) => number) =>
  Array.from({ length: 9 }, (_, n) =>
    Float32Array.from({ length: PIXELS }, (_, p) =>
      f(n % 3, Math.floor(n / 3), ((p % SIDE) + 0.5) / SIDE, (Math.floor(p / SIDE) + 0.5) / SIDE),
    ),
  );
const weightOf = table((i, j, s, t) => spline(i, s) * spline(j, t));
// The light comes from the top left.
const slopeOf = table((i, j, s, t) => 0.5 * derivative(i, s) * spline(j, t) + spline(i, s) * derivative(j, t));

// By team, then by pixel.
const weights = new Float32Array(3 * PIXELS);
const slopes = new Float32Array(3 * PIXELS);

const clamp = (value: number) => Math.min(Math.max(value, 0), 1);

/** How hard a cell pulls at the edges near it. It varies from cell to cell, which hides the grid. */
const pull = (column: number, row: number) => 0.45 + Math.abs((Math.sin(column * 91.7 + row * 47.3) * 4375.85) % 1);

const patch = new ImageData(SIDE, SIDE);

/** Draws one cell of the floor's picture. */
export function drawCell(
  pen: OffscreenCanvasRenderingContext2D,
  column: number,
  row: number,
  teamAt: (column: number, row: number) => number,
): void {
  const floor = FLOOR[((column >> 2) + (row >> 2)) % 2];
  const around = weightOf.map((_, n) => teamAt(column + (n % 3) - 1, row + Math.floor(n / 3) - 1));
  if (around.every((team) => team === around[0])) {
    pen.fillStyle = `rgb(${around[0] ? colours[around[0]].rgb : floor})`;
    pen.fillRect(column * SIDE, row * SIDE, SIDE, SIDE);
  } else {
    weigh(column, row, around);
    shade(floor);
    pen.putImageData(patch, column * SIDE, row * SIDE);
  }
}

function weigh(column: number, row: number, around: number[]): void {
  weights.fill(0);
  slopes.fill(0);
  for (let n = 0; n < 9; n++) {
    const start = around[n] * PIXELS;
    const strength = pull(column + (n % 3), row + Math.floor(n / 3));
    const weight = weightOf[n];
    const slope = slopeOf[n];
    for (let p = 0; p < PIXELS; p++) {
      weights[start + p] += strength * weight[p];
      slopes[start + p] += strength * slope[p];
    }
  }
}

function shade(floor: number[]): void {
  const { data } = patch;
  const orange = colours[1].rgb;
  const blue = colours[2].rgb;
  for (let p = 0; p < PIXELS; p++) {
    const total = weights[p] + weights[PIXELS + p] + weights[2 * PIXELS + p];
    const painted = 1 - weights[p] / total;
    const lead = (weights[PIXELS + p] - weights[2 * PIXELS + p]) / total;
    const top = (lead > 0 ? PIXELS : 2 * PIXELS) + p;
    const share = weights[top] / total;
    const slope = (slopes[top] - share * (slopes[p] + slopes[PIXELS + p] + slopes[2 * PIXELS + p])) / total;

    const cover = clamp((painted - 0.36) * 20);
    const mix = clamp(0.5 + lead * 8);
    const light = slope * clamp((0.85 - share) * 3);
    const shine = light > 0 ? light * light * 0.6 : 0;
    const dim = light < 0 ? 1 + light * 0.22 : 1;
    const shadow = 1 - 0.2 * painted;
    for (let channel = 0; channel < 3; channel++) {
      const paint = (orange[channel] * mix + blue[channel] * (1 - mix)) * dim;
      const bare = floor[channel] * shadow;
      data[4 * p + channel] = bare + (paint + (255 - paint) * shine - bare) * cover;
    }
    data[4 * p + 3] = 255;
  }
}
