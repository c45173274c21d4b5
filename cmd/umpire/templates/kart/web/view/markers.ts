// Elements of the page that follow things in the scene.
import type { Camera, Vector3 } from "three";

/** Returns a spot's place on the screen, from -1 to 1 each way, or nothing if it is out of sight. */
function onScreen(spot: Vector3, camera: Camera) {
  const at = spot.clone().project(camera);
  return Math.max(Math.abs(at.x), Math.abs(at.y), Math.abs(at.z)) < 1 ? at : undefined;
}

function put(marker: HTMLElement, x: number, y: number) {
  marker.style.translate = `${((1 + x) * innerWidth) / 2}px ${((1 - y) * innerHeight) / 2}px`;
}

export function placeTag(tag: HTMLElement, spot: Vector3, camera: Camera) {
  const at = onScreen(spot, camera);
  tag.hidden = !at;
  if (at) put(tag, at.x, at.y);
}

/** While the ball is out of sight, the arrow points the way to turn. Down means behind. */
export function pointAtBall(arrow: HTMLElement, ball: Vector3, camera: Camera) {
  arrow.hidden = !!onScreen(ball, camera);
  const { x, z } = camera.worldToLocal(ball.clone());
  const angle = Math.atan2(x, -z);
  put(arrow, 0.75 * Math.sin(angle), 0.7 * Math.cos(angle));
  arrow.style.rotate = `${angle}rad`;
}
