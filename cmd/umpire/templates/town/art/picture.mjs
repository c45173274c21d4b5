// A small paint box: the palette, a picture to draw on, and a PNG writer.
import { writeFileSync } from "node:fs";
import { deflateSync } from "node:zlib";

/** Each ramp runs from dark to light. A colour is RRGGBB or RRGGBBAA. */
export const ink = "241b33";
export const shade = "1c143040";
export const grass = ["3f7d47", "5a9e4b", "6db350", "8bc95c"];
export const leaf = ["1f4d45", "2c6b48", "3f8c49", "63ad4f", "9ad162"];
export const blossom = ["7a3560", "b04f79", "de7c98", "f5a9b8", "ffdbe0"];
export const earth = ["8f6748", "bd9160", "d6ae76", "e6c690"];
export const wood = ["4a2c2f", "6e4234", "99623e", "c48d55"];
export const water = ["2b5ba3", "3a80c7", "52a5dd", "c9f0f5"];
export const stone = ["45425f", "6a6a86", "9394a8", "b9bcc6", "e0e2e0"];
export const crypt = ["120e1e", "272239", "36314e", "433e5e", "565275", "77739a"];
export const red = ["6b2239", "a5323e", "d9514a", "f58a68"];
export const blue = ["27346b", "35539c", "4b7ccc", "7fb2ea"];
export const violet = ["38215c", "5c3591", "8a54c2", "c08ef0"];
export const gold = ["9c5a28", "dd962f", "f9cb4a", "fff3b0"];
export const cream = ["b89c86", "e3cfae", "f7ecd2"];

/** A number from 0 to 1 that depends only on its arguments, so every run draws the same. */
export function chance(x, y, seed = 0) {
  let h = Math.imul(x + 31, 374761393) ^ Math.imul(y + 17, 668265263) ^ Math.imul(seed + 7, 1274126177);
  h = Math.imul(h ^ (h >>> 13), 1103515245);
  return ((h ^ (h >>> 16)) >>> 0) / 2 ** 32;
}

export class Picture {
  constructor(width, height = width) {
    this.width = width;
    this.height = height;
    this.pixels = new Array(width * height);
  }

  #holds = (x, y) => x >= 0 && y >= 0 && x < this.width && y < this.height;

  at(x, y) {
    return this.#holds(x, y) ? this.pixels[y * this.width + x] : undefined;
  }

  /** Fills a rectangle with a colour, or with what a function gives for each pixel of it. */
  rect(left, top, width, height, paint) {
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const colour = typeof paint === "function" ? paint(x, y) : paint;
        if (colour && this.#holds(left + x, top + y)) this.pixels[(top + y) * this.width + left + x] = colour;
      }
    }
    return this;
  }

  fill(paint) {
    return this.rect(0, 0, this.width, this.height, paint);
  }

  /** Fills an ellipse. A ramp of colours is lit from the upper left, and `rough` breaks up its bands. */
  oval(cx, cy, rx, ry, paint, rough = 0) {
    return this.fill((x, y) => {
      const [u, v] = [(x + 0.5 - cx) / rx, (y + 0.5 - cy) / ry];
      const grain = rough * (chance((x + (y & 2)) >> 1, y >> 1) - 0.5);
      if (u * u + v * v > 1 + grain) return undefined;
      if (!Array.isArray(paint)) return paint;
      const light = 1 - Math.hypot(u + 0.35, v + 0.5) / 1.55 + grain;
      return paint[Math.max(0, Math.min(Math.floor(light * paint.length), paint.length - 1))];
    });
  }

  /** Draws rows of letters, which are apart by white space, with a colour for each letter. */
  stamp(left, top, text, colours) {
    const rows = text.trim().split(/\s+/);
    return this.rect(left, top, this.width, rows.length, (x, y) => colours[rows[y][x]]);
  }

  paste(left, top, other) {
    return this.rect(left, top, other.width, other.height, (x, y) => other.at(x, y));
  }

  outlined(colour = ink) {
    const touches = (x, y) => this.at(x - 1, y) || this.at(x + 1, y) || this.at(x, y - 1) || this.at(x, y + 1);
    return new Picture(this.width, this.height).fill((x, y) => this.at(x, y) ?? (touches(x, y) && colour));
  }

  save(url) {
    const rows = [];
    for (let y = 0; y < this.height; y++) {
      rows.push("00"); // no filter
      for (let x = 0; x < this.width; x++) rows.push((this.at(x, y) ?? "00000000").padEnd(8, "f"));
    }
    const header = Buffer.concat([uint32(this.width), uint32(this.height), Buffer.from([8, 6, 0, 0, 0])]); // RGBA
    const data = deflateSync(Buffer.from(rows.join(""), "hex"), { level: 9 });
    const signature = Buffer.from("89504e470d0a1a0a", "hex");
    writeFileSync(url, Buffer.concat([signature, chunk("IHDR", header), chunk("IDAT", data), chunk("IEND")]));
  }
}

/** Lays pictures of one size out in rows. */
export function sheet(cells, columns = cells.length) {
  const { width, height } = cells[0];
  const all = new Picture(width * columns, height * Math.ceil(cells.length / columns));
  for (const [i, cell] of cells.entries()) all.paste((i % columns) * width, Math.floor(i / columns) * height, cell);
  return all;
}

const uint32 = (n) => Buffer.from([n >>> 24, n >>> 16, n >>> 8, n]);

function chunk(type, data = Buffer.alloc(0)) {
  const body = Buffer.concat([Buffer.from(type), data]);
  let crc = ~0;
  for (const byte of body) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return Buffer.concat([uint32(data.length), body, uint32(~crc)]);
}
