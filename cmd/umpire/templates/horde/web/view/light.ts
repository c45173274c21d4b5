import { Vector3, Vector4 } from "three";

export const LANTERNS = 4; // one for each seat

/** The uniforms that every material shares. A light is x, y, z and strength. */
export const lighting = {
  time: { value: 0 },
  focus: { value: new Vector3() },
  lanterns: { value: Array.from({ length: LANTERNS }, () => new Vector4(0, 1, 0, 0)) },
  flash: { value: new Vector4(0, 1, 0, 0) },
};

/** The whole lighting model, cheap enough for thousands of creatures: a moon, the lanterns, and the dark beyond. */
export const LIGHT_GLSL = /* glsl */ `
  uniform float time;
  uniform vec3 focus;
  uniform vec4 lanterns[${LANTERNS}], flash;

  float shine(vec4 light, vec3 at, vec3 normal, float falloff) {
    vec3 to = light.xyz - at;
    float far = dot(to, to), fade = 1. / (1. + far * falloff);
    return light.w * fade * fade * (.3 + .7 * max(dot(normal, to) * inversesqrt(far), 0.));
  }

  vec3 lightAt(vec3 at, vec3 normal) {
    float warm = 0.;
    for (int i = 0; i < ${LANTERNS}; i++) warm += shine(lanterns[i], at, normal, .016);
    warm = warm / (1. + .25 * warm) + shine(flash, at, normal, .008);
    vec3 moon = vec3(.07, .19, .5) * (.35 + max(dot(normal, vec3(-.55, .75, -.35)), 0.));
    return moon + warm * vec3(5., 2.3, .55);
  }

  // 0 by the edge of the server's interest radius, so that nobody sees enemies come and go.
  float sight(vec3 at) { return smoothstep(36., 17., distance(at.xz, focus.xz)); }

  vec3 develop(vec3 color, vec3 at) {
    color = mix(vec3(.002, .003, .012), color, sight(at));
    return sqrt(color / (1. + .5 * color));
  }
`;
