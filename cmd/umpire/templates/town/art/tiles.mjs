// The ground and the walls, in rows of 16 tiles. maps/tiles.tsj says which collide, and names the terrains.
import { blue, chance, cream, crypt, earth, gold, grass, Picture, red, sheet, stone, water } from "./picture.mjs";

const tile = () => new Picture(16);
const row = (draw) => Array.from({ length: 16 }, (_, i) => draw(i));

function lawn(seed) {
  const p = tile().fill(grass[2]);
  for (let i = 0; i < seed; i++) {
    const [x, y] = [Math.floor(chance(i, seed) * 12), Math.floor(chance(seed, i, 1) * 13)];
    p.stamp(x, y, i % 2 ? "l.l .l." : "d..d .dd.", { d: grass[1], l: grass[3] });
  }
  return p;
}

function flowers(petal, seed) {
  const p = tile();
  const colours = { p: petal, c: gold[2], g: grass[0] };
  for (const [x, y] of [seed % 2 ? [2, 1] : [10, 2], [5 + (seed % 3), 9]]) p.stamp(x, y, ".p. pcp .p. gg.", colours);
  return p;
}

/**
 * One tile of a terrain that is painted by its corners: bits 1, 2, 4 and 8 are the upper left, upper right, lower left
 * and lower right. `paint` gets a pixel, and a test of whether its neighbours are inside.
 */
function terrain(corners, wobble, paint) {
  const has = (bit) => (corners >> bit) & 1;
  const along = (n) => Math.max(0, Math.min((n + 0.5) / 16, 1));
  function inside(x, y) {
    const [u, v] = [along(x), along(y)];
    const level = (has(0) * (1 - u) + has(1) * u) * (1 - v) + (has(2) * (1 - u) + has(3) * u) * v;
    return level + wobble * (Math.sin((x * Math.PI) / 4) + Math.sin((y * Math.PI) / 4 + 1)) > 0.46;
  }
  return tile().fill((x, y) => paint(x, y, (dx, dy) => inside(x + dx, y + dy)));
}

const rim = (near) => !(near(-1, 0) && near(1, 0) && near(0, -1) && near(0, 1));

function path(x, y, near) {
  if (!near(0, 0)) return near(0, 1) || near(1, 0) || near(-1, 0) ? grass[1] : near(0, -1) && grass[3];
  if (!near(0, -1)) return earth[0];
  if (rim(near) || !near(0, -2)) return earth[1];
  const speck = chance(x >> 1, y, 3);
  return speck < 0.03 ? earth[1] : speck > 0.95 ? earth[3] : earth[2];
}

const pond = (frame) => (x, y, near) => {
  if (!near(0, 0)) return (near(0, 1) || near(0, -1) || near(1, 0) || near(-1, 0)) && grass[0];
  if (!near(0, -3)) return near(0, -2) ? earth[0] : earth[1];
  if (rim(near) || !near(0, -4)) return frame ? water[3] : water[2];
  if (!near(0, -6)) return water[0];
  return y % 8 === 3 && (x + y + 2 * frame) % 16 < 4 ? water[2] : water[1];
};

function cobbles(x, y, near) {
  if (!near(0, 0)) return near(0, -1) && stone[1];
  if (rim(near)) return stone[2];
  const across = (x + (y & 4)) % 16;
  if (y % 4 === 3 || across % 8 === 7) return "a9a3a6";
  return ["c9c3bb", "d3cdc2", "bfbab6"][Math.floor(chance(across >> 3, y >> 2, 2) * 3)];
}

function carpet(x, y, near) {
  if (!near(0, 0)) return undefined;
  if (rim(near)) return gold[0];
  return Math.abs((x % 8) - 3.5) + Math.abs((y % 8) - 3.5) === 2 ? "842a3c" : red[0];
}

function flagstone(seed) {
  const p = tile().fill((x, y) => (x === 15 || y === 15 ? crypt[2] : x === 0 || y === 0 ? "4c4769" : crypt[3]));
  if (seed === 1) p.rect(7, 0, 1, 16, crypt[2]).rect(0, 7, 16, 1, crypt[2]);
  if (seed === 2) p.stamp(3, 4, "d...... .dd.... ...d.d. ....d.. ....d.. .....dd", { d: crypt[2] });
  if (seed === 3) p.stamp(8, 9, "...mm.. .mmmmmm mm.mmmm ..mmmm. m..mmm.", { m: "3f5f5c" });
  return p;
}

function bricks(seed) {
  const p = tile().fill((x, y) => {
    const across = (x + (y & 4)) % 16;
    if (y % 4 === 3 || across % 8 === 7) return crypt[1];
    return crypt[(y > 11 ? 3 : 4) + Number(y % 4 === 0 && chance(across >> 3, y >> 2, seed) > 0.3)];
  });
  const banner = "gggggggg .rrrrrr. .rrggrr. .rgrrgr. .rgrrgr. .rrggrr. .rrrrrr. .rrrrrr. .rr..rr. .r....r.";
  return seed === 2 ? p.stamp(4, 2, banner, { g: gold[1], r: red[1] }) : p;
}

/** A wall from above. Bits 1, 2, 4 and 8 give it an edge to the north, east, south and west. */
function wallTop(edges) {
  return tile().fill((x, y) => {
    const depth = Math.min(...[y, 15 - x, 15 - y, x].filter((_, side) => (edges >> side) & 1));
    return [crypt[5], crypt[4], crypt[4], crypt[1]][depth] ?? crypt[0];
  });
}

const bones = { w: cream[1], k: crypt[1] };
const details = [
  ...[0, 1, 2, 4].map(lawn),
  ...[cream[2], red[2], blue[3], "f5a9b8"].map(flowers),
  tile().stamp(4, 6, ".ll.... lmmd... .dd..l. .....md", { l: stone[4], m: stone[3], d: stone[1] }),
  tile().stamp(3, 4, "...l.... l..g..l. g.gg.g.. .ggd.g.l .gddgd.g ..dddddd", {
    l: grass[3],
    g: grass[1],
    d: grass[0],
  }),
  tile().stamp(3, 5, "..gggg.. .gglppg. gggg.pgg .ggg..g. ..gg....", { g: grass[1], l: grass[3], p: "ffdbe0" }),
  tile().fill((x, y) => (y % 8 < 2 ? earth[0] : y % 8 === 2 || chance(x, y) < 0.1 ? earth[1] : "a67a52")),
  tile().stamp(
    3,
    1,
    ".l..l. llgllg .gggg. ..rr.. ...... ...... ...... ...... ....l..l. ...llgllg ....gggg. .....rr..",
    {
      l: grass[3],
      g: grass[0],
      r: red[3],
    },
  ),
];
const cryptDetails = [
  ...[0, 1, 2, 3].map(flagstone),
  ...[0, 1, 2].map(bricks),
  tile().rect(0, 0, 16, 5, (_, y) => (y < 3 ? "120e1e70" : "120e1e38")),
  tile().stamp(3, 5, ".www..... wkwkw.... wwwww...w .w.w...ww ......w.. ....ww... .....w...", bones),
  tile().stamp(4, 8, "w.....w .wwwww. w.....w", bones),
  tile().fill((_, y) => stone[(y % 4 === 3 ? 0 : 1) + (y >> 2)]),
];

export const tiles = sheet(
  [
    row((i) => details[i] ?? tile()),
    row((i) => terrain(i, 0.035, path)),
    row((i) => terrain(i, 0.02, pond(0))),
    row((i) => terrain(i, 0.02, pond(1))),
    row((i) => terrain(i, 0, cobbles)),
    row((i) => cryptDetails[i] ?? tile()),
    row(wallTop),
    row((i) => terrain(i, 0, carpet)),
  ].flat(),
  16,
);
