// The arena's model, which is the file that the server collides with.
import { Box3, type Group, type Material, MathUtils, Mesh } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import model from "../../arena/arena.gltf?raw";

export async function loadArena(): Promise<Group> {
  const { scene } = await new GLTFLoader().parseAsync(model, "");
  scene.traverse((part) => {
    if (!(part instanceof Mesh)) return;
    part.visible = part.material.opacity > 0;
    if (part.name.startsWith("frame")) fadeWhenNear(part, part.material);
  });
  return scene;
}

/** The camera is under 8 m behind its kart, so a goal's frame that could come between them is faint. */
function fadeWhenNear(frame: Mesh, paint: Material) {
  const bounds = new Box3().setFromObject(frame);
  paint.transparent = true;
  paint.depthWrite = false;
  frame.renderOrder = 1; // over the shadows and the ball
  frame.onBeforeRender = (_renderer, _scene, camera) => {
    paint.opacity = MathUtils.lerp(0.25, 1, MathUtils.smoothstep(bounds.distanceToPoint(camera.position), 8, 13));
  };
}
