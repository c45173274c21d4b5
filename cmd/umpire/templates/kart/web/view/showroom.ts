import { Group } from "three";
import type { Screen } from "../dom";
import { BALL_RADIUS, KART_RADIUS } from "../gen/match.js";
import { Kart, makeBall, makeBallShadow, makeShadow } from "./models";
import type { Stage } from "./stage";

/** What is behind the menu: the camera circles two karts and the ball. */
export function createShowroom(stage: Stage): Screen {
  const ball = makeBall();
  const things = new Group().add(ball, makeBallShadow());
  for (const team of [1, 2]) {
    const kart = new Kart(team);
    kart.position.y = KART_RADIUS;
    const spot = new Group().add(kart, makeShadow(1.2));
    things.add(spot.rotateY(Math.PI * (team - 1)).translateZ(-3.2));
  }
  stage.scene.add(things);

  let time = 0;
  return {
    draw(dt) {
      time += dt;
      ball.position.y = BALL_RADIUS + 1.5 * Math.abs(Math.sin(2 * time));
      ball.rotation.x = time;
      stage.camera.position.setFromCylindricalCoords(10, 0.7 + time / 12, 3);
      stage.camera.lookAt(0, 2.2, 0);
      stage.render(dt);
    },
    close: () => things.removeFromParent(),
  };
}
