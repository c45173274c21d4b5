import { Line3, MathUtils, type Object3D, type PerspectiveCamera, Vector3 } from "three";
import { BALL_RADIUS, KART_RADIUS, LENGTH, WIDTH } from "../gen/match.js";
import { MARGIN } from "./stadium";

const [BEHIND, ABOVE, AHEAD] = [7.5, 4.2, 7]; // metres
const GLANCE = 0.6; // radians that the camera may turn from the kart's nose, towards the ball
const LIMIT = new Vector3(WIDTH / 2 + MARGIN - 1, 100, LENGTH / 2 + MARGIN - 1);

const shortest = (angle: number) => Math.atan2(Math.sin(angle), Math.cos(angle));

/** Returns how much the ball is in the way of a kart that is seen from `eye`, from 0 to 1. */
export function inTheWay(ball: Vector3, kart: Vector3, eye: Vector3): number {
  const sight = new Line3(eye, kart);
  const along = sight.closestPointToPointParameter(ball, true);
  if (along === 1) return 0; // beyond the kart
  const aside = sight.at(along, new Vector3()).distanceTo(ball);
  return 1 - MathUtils.smoothstep(aside, BALL_RADIUS + KART_RADIUS / 2, BALL_RADIUS + KART_RADIUS);
}

/** Returns a function that puts the camera behind a kart. With no kart, it watches the ball from the side. */
export function chaseCamera(camera: PerspectiveCamera) {
  const before = new Vector3(0, -100, 0);
  let yaw = 0;
  return (kart: Object3D | undefined, ball: Vector3, dt: number) => {
    if (kart) {
      const at = kart.position;
      const nose = kart.getWorldDirection(new Vector3());
      const heading = Math.atan2(nose.x, nose.z);
      const toBall = Math.atan2(ball.x - at.x, ball.z - at.z) - heading;
      // The sine lets go of a ball that is behind, so the view never swings as it crosses from one side to the other.
      const wanted = heading + GLANCE * Math.sin(toBall) * MathUtils.smoothstep(ball.distanceTo(at), 2, 8);
      const kickOff = before.distanceTo(at) > 4;
      yaw += shortest(wanted - yaw) * (kickOff ? 1 : 1 - Math.exp(-7 * dt));
      before.copy(at);

      const forward = new Vector3(Math.sin(yaw), 0, Math.cos(yaw));
      camera.position.copy(at).addScaledVector(forward, -BEHIND).clamp(LIMIT.clone().negate(), LIMIT);
      camera.position.y = ABOVE + at.y / 2;
      camera.lookAt(
        forward
          .multiplyScalar(AHEAD)
          .add(at)
          .setY(1 + at.y / 2),
      );
    } else {
      before.setY(-100); // so that it cuts back to the kart
      camera.position.set(WIDTH / 3, 7, 0.4 * ball.z);
      camera.lookAt(ball.x / 2, 2, 0.9 * ball.z);
    }
    camera.updateMatrixWorld();
  };
}
