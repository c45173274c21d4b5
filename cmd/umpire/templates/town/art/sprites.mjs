// Whatever moves. A sprite is a row of square frames.
import { blue, cream, gold, grass, ink, leaf, Picture, red, sheet, stone, violet, water, wood } from "./picture.mjs";

const frames = (size, count, draw) =>
  sheet(Array.from({ length: count }, (_, i) => draw(new Picture(size), i).outlined()));

/** Adds each row's mirror image to it. */
const mirrored = (text) => text.replace(/\S+/g, (half) => half + [...half].reverse().join(""));

const FACING = {
  down: mirrored("...HHH ..HHhH .Hhhhh .hhhhh .hhshs .hsess .dsess ..dsss ..cCcw .cCCCC .scbbg ..cCCC"),
  side: `...HHHHH.... ..HHhHHHH... .Hhhhhhhhh.. .hhhhhhhhhh. .hhhhhshsh.. .hhhssses... .hhhdssess.. ..hhdssss...
    ...cCCCw.... ...cCcCC.... ...bbsbg.... ...cCCCC....`,
  up: mirrored("...HHH ..HHhH .Hhhhh .hhhhh .hhhhh .hhhhh .dhhhh ..dhhh ..cCCC .cCCCC .scbbb ..cCCC"),
};
const STANDING = "...ll..ll... ...ff..ff...";
const STEPS = [STANDING, "...ll..ll... ...ll..ff... ...ff.......", STANDING, "...ll..ll... ...ff..ll... .......ff..."];
const STRIDES = ["....llll.... ....fffff...", "...llllll... ..fl...ll... ..ff...fff.."];

/** Four frames of walking for each of down, right and up. */
function person([h, H], coat, [d, s], extra = "") {
  const colours = {
    h,
    H,
    d,
    s,
    e: ink,
    c: coat[1],
    C: coat[2],
    w: cream[2],
    b: wood[1],
    g: gold[2],
    l: stone[0],
    f: wood[2],
  };
  return frames(20, 12, (p, i) => {
    const [facing, lift] = [Object.keys(FACING)[i >> 2], i % 2];
    p.stamp(4, 17 - lift, facing === "side" ? STRIDES[lift] : STEPS[i % 4], colours);
    p.stamp(4, 5 - lift, FACING[facing], colours);
    return facing === "down" ? p.stamp(4, 12 - lift, extra, colours) : p;
  });
}

const [fair, tan, dark] = [
  ["dd9c7c", "f9cfa5"],
  ["b5744f", "dba06f"],
  ["6e4234", "99623e"],
];
const BEARD = mirrored("..HHHH ...HHH ....HH .....H");

const SKELETON = mirrored("...www ..wwww .wwwww .wkkww .wkrww .mwwwk ..mwww ...wkw .mm..m w.wwww w..m.m ...www");
const skeleton = (w, m, helmet = "") =>
  frames(20, 4, (p, i) => {
    const colours = { w, m, k: ink, r: red[2], l: m, f: w, g: gold[2], G: gold[1] };
    const top = 5 - (i % 2);
    return p
      .stamp(4, top + 12, STEPS[i], colours)
      .stamp(4, top, SKELETON, colours)
      .stamp(4, top - 3, helmet, colours);
  });

const WINGS = [
  "v......l. vv.....ll vlv...lll vllv..lrl .vllvvlll .v.vvvvwl .......vv",
  ".......l. .......ll ......lll ...vv.lrl .vvllvlll vllvvvvwl vlv.v..vv vv....... v........",
];

const CULTIST = mirrored(
  ".....l ....ll ...llv ..llvv ..lvkk .lvkkk .lvkyk .vvkkk ..vvvk .lvvvg llvvvg svvvvg .vvvvg .dvvvg dddddg",
);

const KING = mirrored(`......g..g..g ......g.ggg.g ......ggggggg ......GGrGGGb .....wwwwwwww .....wwwwwwww .....wwkkkwww
  .....wkkckkww .....wkkkkkww .....mwkkkwwk ..ff..mwwwwwk .ffff..mwwwww ffffff.wkwkwk fffffffmwwwww .ffffffffkkkg
  .RRrrffkwwwwm .RRrrrkkkkkkw RRrrwrrkwwwwm RRrwwwrkkkkkw RRrwmwrrkwwwm RRrrrrrrGGGGg RRRrrrrrvvvvv RRRrrrrrvvvvv
  RRRRrrrrvvvvv RRRRRrrfvvvvv .fffffff.ww..`);

const sword = (blade, edge) =>
  frames(16, 1, (p) =>
    p.stamp(1, 5, "...g.......... ...g.......... gwwgeeeeeeeeee gwwgbbbbbbbbb. ...g.......... ...g..........", {
      g: gold[1],
      w: wood[1],
      e: edge,
      b: blade,
    }),
  );

/** Draws a thing whose digits are places on a ramp. */
const thing = (ramp, text, more = {}) =>
  frames(16, 1, (p) => {
    const rows = text.trim().split(/\s+/);
    return p.stamp(8 - (rows[0].length >> 1), 8 - (rows.length >> 1), text, { ...ramp, ...more });
  });

export const sprites = {
  hero0: person([wood[1], wood[2]], red, fair),
  hero1: person([gold[1], gold[2]], blue, fair),
  hero2: person(["2f2a45", stone[0]], gold, dark),
  hero3: person([red[1], red[2]], leaf, tan),
  hero4: person([blue[1], blue[2]], stone.slice(2), tan),
  hero5: person([wood[0], wood[1]], violet, dark),
  elder: person([stone[3], stone[4]], violet, fair, BEARD),
  smith: person([gold[0], gold[1]], wood, tan, BEARD),

  slime: frames(20, 4, (p, i) => {
    const squash = [0, 1, 0, -1][i];
    p.oval(10, 13 + squash, 7 + squash, 6 - squash, ["1f7a70", "2fae86", "5fdba0", "b8f7c8"]);
    return p.stamp(7, 12 + squash, "k....k k....k ..kk..", { k: ink });
  }),
  bat: frames(20, 4, (p, i) =>
    p.stamp(1, 2 + (i >> 1), mirrored(WINGS[i % 2]), { v: violet[2], l: violet[3], r: red[1], w: cream[2] }),
  ),
  skeleton: skeleton(cream[2], cream[0]),
  warden: skeleton("f5c0a8", red[2], mirrored("w....r w...rr ww.ggg .wgggg .Ggggg .GGGGg")),
  cultist: frames(20, 4, (p, i) =>
    p.stamp(4, 4 - (i >> 1), CULTIST, { l: red[2], v: red[1], d: red[0], k: ink, y: gold[3], g: gold[1], s: stone[3] }),
  ),
  king: frames(32, 4, (p, i) =>
    p.stamp(3, 5 - (i >> 1), KING, {
      g: gold[2],
      G: gold[1],
      b: water[2],
      w: cream[2],
      m: cream[0],
      k: ink,
      c: "7ff5e0",
      f: stone[4],
      r: red[1],
      R: red[0],
      v: violet[1],
    }),
  ),
  hen: frames(16, 4, (p, i) => {
    const colours = { w: cream[2], m: cream[1], r: red[2], k: ink, y: gold[1] };
    p.stamp(3, 6 + (i % 2), "......rr.. w....wwww. ww...wwkwy wwwwwwwwr. wwmmwwww.. .wwmmmww.. ..wwwww...", colours);
    return p.stamp(5, 13, i % 2 ? "..... y...y" : ".y.y. .y.y.", colours);
  }),
  pot: frames(16, 1, (p) =>
    p.oval(8, 10, 6, 5, ["7d3f34", "b5633f", "d98c55", "f0b878"]).oval(8, 5, 4, 2, "d98c55").rect(6, 4, 4, 1, wood[0]),
  ),
  chest: frames(16, 1, (p) =>
    p.stamp(1, 4, mirrored(".g33333 gg22222 gg22222 gg11111 GGGGGgg gg111gk gg222gg gg22222 gg22222 gg11111 GGGGGGG"), {
      ...wood,
      g: gold[2],
      G: gold[1],
      k: ink,
    }),
  ),
  gate: frames(32, 1, (p) =>
    p
      .rect(0, 6, 32, 25, (x, y) => (y % 10 < 2 ? stone[2] : [undefined, stone[3], stone[1]][x % 4]))
      .stamp(12, 15, mirrored("2222 2333 233k 233k 2333 1111"), { ...gold, k: ink }),
  ),
  bolt: frames(12, 2, (p, i) => p.oval(6, 6, 4 - i / 2, 4 - i / 2, violet[3]).oval(6, 6, 2, 2, "ffffff")),
  slash: new Picture(40).fill((x, y) => {
    const [outer, inner] = [Math.hypot(x - 19.5, y - 19.5), Math.hypot(x - 13, y - 19.5)];
    return outer < 19 && inner > 19 && (outer > 16.5 ? "ffffff" : "c9f0f5a0");
  }),
  shadow: new Picture(12).oval(6, 6, 6, 2.5, "1c143050"),
  spark: new Picture(2).fill("ffffff"),
  glow: new Picture(64).fill((x, y) => {
    const strength = Math.max(0, 1 - Math.hypot(x - 31.5, y - 31.5) / 32) ** 2;
    return `ffffff${Math.round(255 * strength)
      .toString(16)
      .padStart(2, "0")}`;
  }),

  stick: sword(wood[2], wood[3]),
  sword: sword(stone[2], stone[4]),
  flameblade: sword(red[2], gold[2]),
  coin: thing(gold, "..222.. .23322. 2321221 2321221 2221221 .22221. ..111.."),
  gem: thing(water, "..23332.. .2332221. 233222111 122222110 .1222110. ..12110.. ...110... ....0...."),
  potion: thing(red, "...ww... ...gg... ...gg... ..g22g.. .232222. 23222221 23222221 22222211 .111111.", {
    w: wood[3],
    g: water[3],
  }),
  key: thing(gold, ".333........ 32.22....... 2...23333333 22.21111.21. .111.....21."),
  mail: thing(stone, mirrored(".334.. 34433. 333343 22.333 ...323 ...232 ...ggg ...323"), { g: gold[1] }),
  crown: thing(gold, mirrored("3...3 2..32 22.22 22222 2r22g 11111"), { r: red[2], g: grass[2] }),
  heart: thing(red, ".22...22. 2332.2222 232222221 222222221 .2222221. ..22221.. ...221... ....1...."),
};
