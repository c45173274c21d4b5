// In a two-dimensional room a prediction has no z in its position and velocity, and no x or y in its rotation.
import type { Body } from "../model.ts";
import type { ValueType } from "../protocol.ts";

const SENT = new Map([
  ["position", "xy"],
  ["velocity", "xy"],
  ["rotation", "zw"],
]);

/** The type of a state as such a room sends it. */
export function flattened(state: ValueType): ValueType {
  if (state.kind !== "struct") return state;
  const fields = state.fields?.map((field) => {
    const axes = SENT.get(field.name);
    if (!axes) return field;
    const fields = [...axes].map((name) => ({ name, type: { kind: "float64" } }));
    return { name: field.name, type: { kind: "struct", fields } };
  });
  return { ...state, fields } as ValueType;
}

/** Puts back the zeros that were left out. */
export function unflatten(state: Body): void {
  const fields = state as unknown as Record<string, object | undefined>;
  for (const name of SENT.keys()) if (fields[name]) fields[name] = { x: 0, y: 0, z: 0, ...fields[name] };
}
