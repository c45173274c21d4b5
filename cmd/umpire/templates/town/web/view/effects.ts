import { element, make } from "../page";
import type { Stage } from "./stage";

type Place = { x: number; y: number };

const CHEST = 5; // pixels above an entity's position

export function burst(stage: Stage, { x, y }: Place, colour: number, count: number, reach = 18) {
  for (let i = 0; i < count; i++) {
    const [angle, far] = [2 * Math.PI * Math.random(), reach * (0.3 + 0.7 * Math.random())];
    const spark = stage.add
      .image(x, y - CHEST, "spark")
      .setTint(colour)
      .setDepth(1e4);
    const to = { x: spark.x + far * Math.cos(angle), y: spark.y + far * Math.sin(angle), scale: 0.3 };
    stage.tweens.add({
      targets: spark,
      ...to,
      duration: 20 * reach,
      ease: "Cubic.out",
      onComplete: () => spark.destroy(),
    });
  }
}

export function slash(stage: Stage, { x, y }: Place, angle: number) {
  const arc = stage.add.image(x + 7 * Math.cos(angle), y - 3 + 7 * Math.sin(angle), "slash");
  arc.setRotation(angle - 0.5).setDepth(1e4);
  stage.tweens.add({
    targets: arc,
    rotation: arc.rotation + 0.9,
    alpha: 0,
    duration: 170,
    onComplete: () => arc.destroy(),
  });
}

/** Floats a number up from a place. */
export function riseFrom(stage: Stage, { x, y }: Place, text: string, className: string) {
  const [left, top] = stage.onPage(x, y - 3 * CHEST);
  const label = make("b", className, text);
  element("labels").append(label);
  const frames = { translate: [`${left}px ${top}px`, `${left}px ${top - 36}px`], opacity: [1, 1, 0] };
  label.animate(frames, 600).onfinish = () => label.remove();
}
