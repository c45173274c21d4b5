// What stands on the ground. Each is 80 pixels square, with its foot at (40, 76). maps/props.tsj has their collision shapes.
import * as paint from "./picture.mjs";

const { blossom, blue, chance, cream, crypt, gold, ink, leaf, Picture, red, shade, sheet, stone, violet, water, wood } =
  paint;

/** Outlines what `draw` makes, and gives it a shadow of some half width. */
function prop(shadow, draw) {
  const p = new Picture(80);
  draw(p);
  return new Picture(80).oval(41, 75, shadow, Math.min(shadow / 2.5, 5), shade).paste(0, 0, p.outlined());
}

/** Colours a width from light at the left to dark at the right. */
const round = (ramp, width) => (x) => ramp[x === 0 ? 2 : x < width * 0.4 ? 3 : x < width * 0.75 ? 2 : 1];

const masonry = (ramp) => (x, y) => {
  const across = x + (y & 4);
  return ramp[y % 4 === 3 || across % 8 === 7 ? 1 : chance(across >> 3, y >> 2) > 0.65 ? 3 : 2];
};

const tree = (ramp) =>
  prop(15, (p) => {
    p.rect(37, 58, 7, 17, round([wood[0], ...wood], 7)).rect(35, 74, 11, 2, wood[1]);
    p.oval(40, 53, 17, 12, ramp.slice(0, 2), 0.3);
    p.oval(40, 40, 12, 10, ramp.slice(1), 0.35);
    p.oval(50, 50, 10, 9, ramp.slice(0, 4), 0.35).oval(30, 50, 10, 9, ramp, 0.35);
    p.oval(40, 55, 10, 8, ramp.slice(0, 4), 0.35);
  });

const pine = prop(12, (p) => {
  p.rect(38, 66, 5, 10, round([wood[0], ...wood], 5));
  for (const [tier, top] of [50, 39, 29].entries()) {
    p.rect(20, top, 41, 20 - 2 * tier, (x, y) => {
      const half = 1 + y * (0.8 - 0.08 * tier);
      if (Math.abs(x - 20) > half || (y > 17 - 2 * tier && x % 4 === 2)) return undefined;
      const light = 1.7 - ((x - 20) / half) * 1.1 + chance(x, y >> 1) * 0.7 - (tier < 2 && y < 11 ? 1.2 : 0);
      return leaf[Math.max(0, Math.floor(light))];
    });
  }
});

const house = (roof) =>
  prop(38, (p) => {
    p.rect(9, 44, 62, 26, (_, y) => cream[y < 5 ? 0 : y > 22 ? 1 : 2]).rect(9, 70, 62, 6, masonry(stone));
    for (const x of [9, 30, 48, 69]) p.rect(x, 44, 2, 26, wood[1]);
    p.rect(33, 54, 14, 22, wood[0]).rect(34, 55, 12, 20, (x) => wood[x % 4 === 3 ? 1 : 2]);
    p.rect(43, 65, 2, 2, gold[2]).rect(32, 75, 16, 2, stone[3]);
    for (const x of [15, 54]) {
      p.rect(x, 52, 11, 11, wood[0]).rect(x + 1, 53, 9, 9, (u, v) =>
        u === 4 || v === 4 ? wood[1] : gold[v < 4 ? 3 : 2],
      );
      p.rect(x - 1, 62, 13, 2, (u, v) => (chance(u, v, x) > 0.6 ? blossom[3] : leaf[2])).rect(
        x - 1,
        64,
        13,
        2,
        wood[2],
      );
    }
    p.rect(4, 14, 72, 32, (x, y) => {
      const inset = Math.min(x, 71 - x) - (31 - y) / 4;
      if (inset < 0) return undefined;
      if (y < 2 || inset < 2) return roof[x > 60 && y > 1 ? 1 : 3];
      const across = x + 3 * Math.floor(y / 5);
      if (y > 29) return roof[0];
      return y % 5 === 4 || (across % 6 === 0 && y % 5 > 1)
        ? roof[1]
        : roof[chance(Math.floor(across / 6), Math.floor(y / 5)) > 0.88 ? 3 : 2];
    });
    p.rect(54, 9, 8, 14, masonry(stone))
      .rect(53, 7, 10, 3, stone[3])
      .rect(55, 7, 6, 1, ink)
      .rect(54, 23, 9, 2, roof[0]);
  });

const tomb = prop(36, (p) => {
  p.rect(12, 38, 56, 38, masonry(stone)).rect(12, 38, 56, 4, stone[0]);
  p.rect(8, 16, 64, 22, (x, y) => {
    const under = y - Math.abs(x - 31.5) * 0.55;
    return under >= 0 && stone[under < 2 ? 4 : under < 4 || y > 18 ? 3 : under < 6 ? 0 : 1];
  });
  for (const x of [14, 58]) p.rect(x, 42, 8, 31, round(stone.slice(1), 8)).rect(x - 1, 72, 10, 4, stone[3]);
  p.oval(40, 57, 13, 13, stone[3]).rect(27, 57, 26, 19, stone[3]).oval(40, 57, 10, 10, crypt[0]);
  p.rect(30, 57, 20, 19, (_, y) => (y < 7 || y % 3 === 0 ? crypt[0] : crypt[Math.floor(y / 3) - 1]));
  p.stamp(36, 25, ".wwwwww. wwwwwwww wkkwwkkw wkvwwvkw wwwkkwww .wwwwww. .w.ww.w.", {
    w: cream[2],
    k: ink,
    v: violet[3],
  });
  for (const [x, y] of [
    [12, 70],
    [66, 72],
    [14, 39],
    [63, 37],
  ])
    p.oval(x, y, 6, 4, leaf.slice(1, 4), 0.9);
});

const fountain = (frame) =>
  prop(23, (p) => {
    p.oval(40, 67, 21, 10, stone[1]).oval(40, 63, 21, 10, stone.slice(2)).oval(40, 63, 17, 7, water[0]);
    p.oval(40, 64, 16, 6, water[1])
      .oval(40, 64, 8 + 3 * frame, 3 + frame, water[2])
      .oval(40, 64, 6 + 3 * frame, 2 + frame, water[1]);
    p.rect(37, 50, 6, 15, round(stone, 6)).oval(40, 50, 9, 4, stone.slice(1)).oval(40, 49, 7, 2, water[2]);
    const falling = (_, y) => water[(y + 4 - 2 * frame) % 4 < 2 ? 3 : 2];
    p.rect(39, 40 + frame, 2, 9, falling)
      .rect(32, 51, 1, 12, falling)
      .rect(47, 51, 1, 12, falling);
  });

const stall = prop(24, (p) => {
  for (const x of [20, 58]) p.rect(x, 46, 2, 30, wood[1]);
  p.rect(19, 66, 42, 10, (x, y) => wood[y < 3 ? 3 : y === 3 || x % 7 === 6 ? 1 : 2]);
  p.rect(17, 34, 46, 16, (x, y) => {
    const ramp = Math.floor((x + 1) / 6) % 2 ? cream : red.slice(1);
    return (y < 15 || (x + 2) % 6 > 1) && ramp[y > 11 ? 0 : y < 2 ? 2 : 1];
  });
  for (const [i, colour] of [red[2], red[2], blue[3]].entries())
    p.stamp(24 + 5 * i, 63, ".w. .c. ccc ccc", { w: cream[2], c: colour });
  p.stamp(44, 65, "..g......... wwgsssssssss ..g.........", { w: wood[0], g: gold[1], s: stone[4] });
});

const FLAMES = [
  "...r... ..rr... ..ror.. .rooor. .royor. royyyor .oywyo.",
  "....r.. .r..r.. ..ror.. .roorr. rooyor. royyyor .oywyo.",
];
const flame = (p, y, frame) => p.stamp(37, y, FLAMES[frame], { r: red[2], o: gold[1], y: gold[2], w: gold[3] });

const brazier = (frame) =>
  prop(7, (p) =>
    flame(p.rect(39, 68, 3, 6, stone[1]).rect(36, 74, 9, 2, stone[1]).rect(35, 65, 11, 4, round(stone, 11)), 58, frame),
  );

const pillar = prop(10, (p) => {
  const ramp = crypt.slice(2);
  p.rect(34, 48, 12, 24, round(ramp, 12)).rect(32, 71, 16, 5, round(ramp, 16)).rect(32, 45, 16, 4, round(ramp, 16));
  p.rect(32, 40, 16, 5, stone[2]).rect(34, 49, 12, 1, crypt[1]);
});

const throne = prop(16, (p) => {
  p.oval(40, 48, 11, 9, gold)
    .rect(29, 48, 22, 26, round(gold, 22))
    .oval(40, 50, 7, 7, red[1])
    .rect(33, 50, 14, 14, red[1]);
  p.rect(33, 64, 14, 6, red[2]).rect(26, 62, 5, 14, round(gold, 5)).rect(49, 62, 5, 14, round(gold, 5));
});

export const props = sheet(
  [
    tree(leaf),
    tree(blossom),
    pine,
    prop(9, (p) =>
      p.oval(40, 70, 9, 7, leaf.slice(1), 0.4).stamp(35, 67, "r....... .......r ........ ...r....", { r: red[3] }),
    ),
    house(red),
    house(blue),
    tomb,
    stall,
    fountain(0),
    fountain(1),
    brazier(0),
    brazier(1),
    pillar,
    throne,
    prop(7, (p) =>
      p
        .oval(40, 66, 5, 5, stone[3])
        .rect(35, 66, 10, 10, round(stone, 10))
        .stamp(38, 65, ".k. kkk .k. .k.", { k: stone[0] }),
    ),
    prop(7, (p) =>
      p
        .rect(34, 64, 12, 12, (x, y) => (y % 6 === 3 ? stone[1] : round(wood, 12)(x)))
        .oval(40, 63, 6, 3, wood[3])
        .oval(40, 63, 4, 2, wood[2]),
    ),
    prop(0, (p) => p.rect(32, 68, 16, 2, wood[3]).rect(32, 72, 16, 2, wood[2]).rect(38, 65, 4, 11, round(wood, 4))),
    prop(8, (p) => p.oval(40, 71, 8, 6, stone.slice(1), 0.15)),
  ],
  6,
);
