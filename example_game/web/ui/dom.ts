// Players' text reaches the page only through these helpers, as text nodes and never as HTML.

export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** A name in its team's colour. `bdi` keeps a right-to-left one from reordering the words around it. */
export const nameTag = (name: string, team = 0) => make("bdi", `team-${team}`, name);

/** Sets an element's text, and reports whether that changed it. */
export function write(id: string, text: string): boolean {
  const target = element(id);
  if (target.textContent === text) return false;
  target.textContent = text;
  return true;
}

/** Adds a line to a list, which keeps only its last few. */
export function addLine(id: string, keep: number, line: HTMLElement): void {
  const list = element(id);
  list.append(line);
  while (list.children.length > keep) list.firstElementChild?.remove();
}

/** A setting that outlasts the page, unless the browser blocks storage. */
export function stored(key: string): { get(): string | null; set(value: string): void } {
  const attempt = <T>(use: () => T) => {
    try {
      return use();
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt(() => localStorage.getItem(`paint ${key}`)),
    set: (value) => attempt(() => localStorage.setItem(`paint ${key}`, value)),
  };
}
