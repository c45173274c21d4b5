import Phaser from "phaser";
import { pictures } from "../pictures";

const PROP_SIZE = 80; // as in maps/props.tsj

/** The one Phaser scene, which each room fills in turn. */
export class Stage extends Phaser.Scene {
  onFrame = () => {};

  override update() {
    this.onFrame();
  }

  clear() {
    this.tweens.killAll();
    for (const child of [...this.children.list]) child.destroy();
  }

  /** Where a place in the world is on the page. */
  onPage(x: number, y: number): [number, number] {
    const { scrollX, scrollY, width, height, zoom } = this.cameras.main;
    return [(x - scrollX - width / 2) * zoom + width / 2, (y - scrollY - height / 2) * zoom + height / 2];
  }
}

async function load([name, src]: [string, string]) {
  const image = Object.assign(new Image(), { src });
  await image.decode();
  return { name, image };
}

/** Starts Phaser with every picture as a texture. A sprite's file is a row of square frames. */
export async function openStage(): Promise<Stage> {
  const images = await Promise.all([...pictures].map(load));
  const stage = new Stage("stage");
  await new Promise((postBoot) => {
    new Phaser.Game({
      parent: "scene",
      scene: stage,
      pixelArt: true,
      banner: false,
      backgroundColor: "#120e1e",
      scale: { mode: Phaser.Scale.RESIZE },
      audio: { noAudio: true },
      input: { keyboard: false, mouse: false, touch: false }, // controls.ts has them
      callbacks: { postBoot },
    });
  });
  for (const { name, image } of images) {
    const size = name === "props" ? PROP_SIZE : image.height;
    if (name === "tiles") stage.textures.addImage(name, image);
    else stage.textures.addSpriteSheet(name, image, { frameWidth: size, frameHeight: size });
  }
  return stage;
}
