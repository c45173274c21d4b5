// Colours and small drawing helpers. The scene is drawn in metres, seen from above and a little in front.
export type Pen = CanvasRenderingContext2D;

/** How far up the screen a metre of height moves a thing. */
export const LIFT = 0.55;
export const TAU = 2 * Math.PI;
export const OUTLINE = "#1b1638";
export const FONT = "ui-rounded, system-ui, sans-serif";

/** By team. */
export const colours = [
  { name: "Nobody", main: "#b9b4d0", light: "#ffffff", dark: "#6f6a8c", rgb: [185, 180, 208] },
  { name: "Orange", main: "#ff7a1f", light: "#ffc078", dark: "#c9450a", rgb: [255, 132, 38] },
  { name: "Blue", main: "#2e86ff", light: "#9ad4ff", dark: "#1747c4", rgb: [52, 140, 255] },
];

/** Fills the current path, and outlines it if given a width. */
function finish(pen: Pen, fill: string | CanvasGradient, outline: number): void {
  pen.fillStyle = fill;
  pen.fill();
  if (!outline) return;
  pen.strokeStyle = OUTLINE;
  pen.lineWidth = outline;
  pen.stroke();
}

export function oval(pen: Pen, x: number, y: number, rx: number, ry: number, fill: string, outline = 0): void {
  pen.beginPath();
  pen.ellipse(x, y, rx, ry, 0, 0, TAU);
  finish(pen, fill, outline);
}

export type Area = [x: number, y: number, width: number, height: number];

export function slab(pen: Pen, area: Area, radius: number, fill: string | CanvasGradient, outline = 0): void {
  pen.beginPath();
  pen.roundRect(...area, radius);
  finish(pen, fill, outline);
}

export function ring(pen: Pen, x: number, y: number, radius: number, colour: string, width: number): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TAU);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Draws something with an opacity, unless that is 0. */
export function faded(pen: Pen, opacity: number, draw: () => void): void {
  if (opacity <= 0) return;
  pen.globalAlpha = Math.min(opacity, 1);
  draw();
  pen.globalAlpha = 1;
}

/** Writes centred, outlined text of a height in metres. */
export function label(pen: Pen, text: string, x: number, y: number, height: number, colour: string): void {
  pen.save();
  // Browsers round tiny font sizes, so draw large and scale down.
  pen.translate(x, y);
  pen.scale(height / 20, height / 20);
  pen.font = `800 20px ${FONT}`;
  pen.textAlign = "center";
  pen.strokeStyle = OUTLINE;
  pen.lineWidth = 6;
  pen.strokeText(text, 0, 0, 240);
  pen.fillStyle = colour;
  pen.fillText(text, 0, 0, 240);
  pen.restore();
}
