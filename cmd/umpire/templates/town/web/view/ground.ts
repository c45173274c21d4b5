import Phaser from "phaser";
import type { Stage } from "./stage";

/** About how much of the world a screen shows on its shorter side, in the world's pixels. */
const VIEW = 190;
/** Of a prop's picture, below where it stands. */
const BELOW_FOOT = 8;

/** The files that the server loads. */
const files = import.meta.glob<string>("../../maps/*.{tmj,tsj}", { eager: true, query: "?raw", import: "default" });
const read = (name: string) => JSON.parse(files[`../../maps/${name}`]);

/** What this page reads of a tile in Tiled's editor. */
interface Tile {
  id: number;
  animation?: { tileid: number; duration: number }[];
  properties?: { name: string; value: unknown }[];
}

/** Draws a Tiled map. It returns that, and a function that points the camera. */
export function showGround(stage: Stage, name: string) {
  const data = read(`${name}.tmj`);
  // Phaser reads no tileset from a file of its own.
  data.tilesets = data.tilesets.map(({ firstgid, source }: { firstgid: number; source: string }) => ({
    firstgid,
    ...read(source),
  }));
  stage.cache.tilemap.add(name, { format: Phaser.Tilemaps.Formats.TILED_JSON, data });
  const map = stage.make.tilemap({ key: name });
  const tiles = map.addTilesetImage("tiles");
  if (!tiles) throw new Error(`${name}.tmj does not use tiles.tsj`);
  for (const layer of map.layers) map.createLayer(layer.name, tiles).setDepth(-2);

  const props: { firstgid: number; tiles: Tile[] } = data.tilesets.find(
    (set: { name: string }) => set.name === "props",
  );
  for (const { gid = 0, x = 0, y = 0, flippedHorizontal = false } of map.getObjectLayer("props")?.objects ?? []) {
    const id = gid - props.firstgid;
    const tile = props.tiles.find((tile) => tile.id === id);
    const prop = stage.add.sprite(x, y, "props", id).setOrigin(0, 1).setFlipX(flippedHorizontal);
    // Whatever stands lower on the screen is nearer. A hero in a doorway is in front of it.
    prop.setDepth(y - BELOW_FOOT - (tile?.properties?.some(({ name }) => name === "doorway") ? 16 : 0));
    if (tile?.animation) {
      const frames = tile.animation.map(({ tileid, duration }) => ({ key: "props", frame: tileid, duration }));
      prop.anims.create({ key: "loop", frames, repeat: -1 });
      prop.play("loop");
    }
    if (tile?.properties?.some(({ name }) => name === "glows")) {
      const glow = stage.add
        .image(x + prop.width / 2, y - 16, "glow")
        .setTint(0xff8a30)
        .setBlendMode("ADD");
      glow
        .setDepth(1e4)
        .setScale(1.6)
        .setAlpha(name === "crypt" ? 0.55 : 0.2);
      stage.tweens.add({ targets: glow, scale: 1.75, duration: 300 + 200 * Math.random(), yoyo: true, repeat: -1 });
    }
  }

  function aimCamera({ x, y }: { x: number; y: number }) {
    const camera = stage.cameras.main;
    const { width, height } = camera;
    // A whole zoom keeps the pixels square.
    const filling = Math.ceil(Math.max(width / map.widthInPixels, height / map.heightInPixels));
    const zoom = Math.max(2, Math.round(Math.min(width, height) / VIEW), filling);
    /** Keeps the view inside the map, and on whole pixels of the screen, where tiles have no seams. */
    const scroll = (at: number, screen: number, world: number) => {
      const edge = Phaser.Math.Clamp(at - screen / zoom / 2, 0, world - screen / zoom);
      return Math.round(edge * zoom) / zoom + screen / zoom / 2 - screen / 2;
    };
    camera.setZoom(zoom).setScroll(scroll(x, width, map.widthInPixels), scroll(y - 6, height, map.heightInPixels));
  }
  return { map, aimCamera };
}
