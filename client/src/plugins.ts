// The plugins in one file, which the core loads if a room needs one that the page did not pass to `join`.
// Only "steps" cannot be here, since it needs the game's module. So does "meshes", of which this has only the refusal.
export { BUILD } from "./build.ts";
export { extrapolate } from "./extrapolate/index.ts";
export { level } from "./level/index.ts";
export { meshes } from "./level/unbuilt.ts";
export { lists } from "./lists/index.ts";
export { parenting } from "./parenting/index.ts";
export { predict } from "./predict/index.ts";
export { weapon } from "./weapon/index.ts";
