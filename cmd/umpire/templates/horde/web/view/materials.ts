import { AdditiveBlending, type Blending, NormalBlending, ShaderMaterial } from "three";
import { INSTANCE_GLSL } from "./batch";
import { LIGHT_GLSL, lighting } from "./light";

/** For models.ts. The tint colours the parts that glow; the pose's numbers are the stride and the flash of a wound. */
export const solid = new ShaderMaterial({
  uniforms: lighting,
  vertexShader: /* glsl */ `${INSTANCE_GLSL}${LIGHT_GLSL}
    attribute vec3 paint;
    attribute vec2 traits; // glow, swing
    varying vec3 shade;
    void main() {
      vec3 swing = traits.y * vec3(0., .5 * max(cos(pose.y) * sign(traits.y), 0.) * sign(traits.y), sin(pose.y));
      vec3 at = place.xyz + place.w * turned(position + swing), facing = turned(normal);
      float rim = 1. - abs(dot(facing, normalize(cameraPosition - at)));
      vec3 glow = tint.rgb * tint.a * (traits.x * (.6 + .5 * facing.y - .3 * facing.x) + .09 * pow(rim, 4.));
      shade = develop(paint * lightAt(at, facing) + glow + pose.z * pose.z * vec3(1., .6, .4), at);
      gl_Position = projectionMatrix * viewMatrix * vec4(at, 1.);
    }`,
  fragmentShader: "varying vec3 shade; void main() { gl_FragColor = vec4(shade, 1.); }",
});

// How a sprite's corner is placed. One that lies flat is lengthened by the pose's first number.
const UPRIGHT = "vec3(position.xy, 0.) * place.w * mat3(viewMatrix)";
const FLAT = "turned(vec3(position.x * place.w, 0., -position.y * (place.w + pose.y)))";

function sprite(corner: string, alpha: string, blending: Blending = AdditiveBlending) {
  return new ShaderMaterial({
    uniforms: lighting,
    blending,
    transparent: true,
    depthWrite: false,
    vertexShader: /* glsl */ `${INSTANCE_GLSL}${LIGHT_GLSL}
      varying vec2 spot;
      varying vec4 shade;
      void main() {
        spot = position.xy;
        shade = vec4(tint.rgb, tint.a * sight(place.xyz));
        gl_Position = projectionMatrix * viewMatrix * vec4(place.xyz + ${corner}, 1.);
      }`,
    fragmentShader: /* glsl */ `
      varying vec2 spot;
      varying vec4 shade;
      void main() {
        float inside = max(1. - length(spot), 0.), alpha = shade.a * (${alpha});
        gl_FragColor = vec4(shade.rgb + .6 * max(alpha - .7, 0.), alpha); // white where it is hottest
      }`,
  });
}

export const glow = sprite(UPRIGHT, "inside * inside * (.3 + inside)");
export const beam = sprite(FLAT, "pow(1. - abs(spot.x), 4.) * smoothstep(1., .6, abs(spot.y))");
export const ring = sprite(FLAT, "smoothstep(0., .015, inside) * (exp(-30. * inside) + .3 * exp(-6. * inside))");
export const shadow = sprite(FLAT, "smoothstep(0., .7, inside)", NormalBlending);
