// In a two-dimensional room a prediction has no z in its position and velocity, and no x or y in its rotation.
import type { ValueType } from "../protocol.ts";

/** The type of a state as such a room sends it. */
export function flattened(state: ValueType): ValueType {
  if (state.kind !== "struct") return state;
  const fields = state.fields?.map(({ name, type }) => ({
    name,
    type: ["position", "velocity", "rotation"].includes(name) ? { ...type, flat: true } : type,
  }));
  return { ...state, fields } as ValueType;
}
