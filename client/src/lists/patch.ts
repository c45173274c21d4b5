import type { ValueType } from "../protocol.ts";
import type { Reader } from "../reader.ts";
import type { Session } from "../session.ts";
import { elementsOf, fromElements } from "../values.ts";

// How an edit's header is laid out, above its op.
const LAST_EDIT = 4;
const KEEP_UNIT = 8;
const EDIT_REPLACE = 1;
const EDIT_SPLICE = 3;

/**
 * Returns a reader of patches, for values with lists and maps too. An edit beyond a list's end is no error, since
 * the game may have shortened the list. A checksum mends that.
 * @internal
 */
export function patchReader({ readParts, readValue }: Session["codec"]) {
  return function readPatch(r: Reader, type: ValueType, old: unknown): unknown {
    const { kind } = type;
    if (kind === "struct") return readParts(r, type, old ?? {}, readPatch);
    if (kind !== "list" && kind !== "map" && kind !== "bytes") return readValue(r, type);
    const elem: ValueType = kind === "bytes" ? { kind: "uint8" } : type.elem;
    const before = elementsOf(old ?? []);
    const after = [];
    let at = 0;
    for (let header = 0; !(header & LAST_EDIT); ) {
      header = r.uint();
      const op = header % LAST_EDIT;
      const end = at + Math.floor(header / KEEP_UNIT);
      for (const kept of before.slice(at, end)) after.push(kept);
      at = end + (op === EDIT_SPLICE ? r.uint() : +(op <= EDIT_REPLACE));
      for (let n = op === EDIT_SPLICE ? r.count() : 1; n > 0; n--) {
        const element = (op ? readValue : readPatch)(r, elem, before[end]);
        if (op || end < before.length) after.push(element);
      }
    }
    return fromElements(type, [...after, ...before.slice(at)]);
  };
}
