import { ITEMS } from "./gen/village.js";
import { make } from "./page";

const files = import.meta.glob<string>(["./sprites/*.png", "../maps/*.png"], { eager: true, import: "default" });

/** The address of each picture, by its file's name. */
export const pictures = new Map(Object.entries(files).map(([path, url]) => [path.replace(/.*\/|\.png$/g, ""), url]));

export function icon(name: string) {
  const alt = ITEMS.get(name)?.title ?? "";
  return Object.assign(new Image(), { src: pictures.get(name) ?? "", alt, title: alt, draggable: false });
}

/** An item's picture with its count. */
export const stack = (tag: string, item: string, count: number) =>
  make(tag, "stack", icon(item), make("b", "", `${count}`));
