import type { Tally } from "./recorded.ts";

/** Pixels at the top that are for kicks and bans. */
const FLAGS = 12;

/** Draws a recording's marks along its time. Refusals are bars, which grow with the logarithm of their count. */
export function drawTimeBar(canvas: HTMLCanvasElement, bins: Tally[], now: number): void {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const c = canvas.getContext("2d") as CanvasRenderingContext2D;
  const { color: dim, accentColor: accent, caretColor: bad, outlineColor: ink } = getComputedStyle(canvas);
  c.scale(devicePixelRatio, devicePixelRatio);
  const most = Math.max(1, ...bins.map(([refused, excused]) => refused + excused));
  const step = width / bins.length;
  const bar = (x: number, count: number, color: string) => {
    const tall = count && (height - FLAGS) * (0.3 + (0.7 * Math.log1p(count)) / Math.log1p(most));
    c.fillStyle = color;
    c.fillRect(x, height - tall, Math.max(step, 2), tall);
  };
  for (const [i, [refused, excused]] of bins.entries()) bar(i * step, refused + excused, dim);
  for (const [i, [refused]] of bins.entries()) bar(i * step, refused, bad);
  c.fillStyle = ink;
  for (const [i, [, , kicked, banned]] of bins.entries()) {
    if (!kicked && !banned) continue;
    const x = (i + 0.5) * step;
    c.fill(new Path2D(`M${x - 6} 0h12l-6 ${FLAGS - 2}z`));
    c.fillRect(x - 0.5, 0, 1, height);
  }
  c.fillStyle = accent;
  c.fillRect(now * (width - 2), 0, 2, height);
}
