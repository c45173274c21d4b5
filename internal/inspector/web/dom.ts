// Everything that the page shows goes through textContent, so players' text stays text.
// Elements are updated in place, so that a click, the focus and a selection outlast a refresh.

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function make(tag: string, className = "", ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** Sets an element's text, and its class if one is given. */
export function write(element: Element, text: string, className?: string): void {
  if (element.textContent !== text) element.textContent = text;
  if (className !== undefined) element.className = className;
}

const keys = new WeakMap<Element, unknown>();

/** Gives a parent one child for each item, in order, reusing the child that had the item's key. */
export function each<T>(
  parent: Element,
  items: T[],
  keyOf: (item: T, index: number) => unknown,
  create: () => HTMLElement,
  update: (child: HTMLElement, item: T) => void,
): void {
  const wanted = new Set(items.map(keyOf));
  const kept = new Map<unknown, HTMLElement>();
  for (const child of [...parent.children]) {
    if (wanted.has(keys.get(child))) kept.set(keys.get(child), child as HTMLElement);
    else child.remove();
  }
  let next = parent.firstElementChild;
  items.forEach((item, index) => {
    const child = kept.get(keyOf(item, index)) ?? create();
    keys.set(child, keyOf(item, index));
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
    update(child, item);
  });
}

/** Text, text with a class, or a function that fills the cell itself. */
export type Cell = string | [text: string, className: string] | ((cell: HTMLElement) => void);

function fill(element: HTMLElement, cell: Cell, className = ""): void {
  if (typeof cell === "function") cell(element);
  else {
    const [text, tone] = typeof cell === "string" ? [cell, ""] : cell;
    write(element, text, `${className} ${tone}`);
    if (text.length > 40) element.title = text;
  }
}

/** Shows a table, or with no rows leaves the parent empty. A heading that starts with # is over numbers. */
export function table<T>(
  parent: HTMLElement,
  rows: T[],
  keyOf: (row: T) => unknown,
  columns: Record<string, (row: T) => Cell>,
): void {
  if (!rows.length) {
    parent.replaceChildren();
    return;
  }
  const align = (heading: string) => (heading.startsWith("#") ? "number" : "");
  const headings = Object.keys(columns);
  if (!parent.firstChild) {
    const head = make("tr", "", ...headings.map((heading) => make("th", align(heading), heading.replace("#", ""))));
    parent.append(make("table", "", make("thead", "", head), make("tbody")));
  }
  const create = () => {
    const cells = headings.map(() => make("td"));
    // A narrow table has no head, and each cell shows its own heading.
    for (const [i, cell] of cells.entries()) cell.dataset.heading = headings[i].replace("#", "");
    return make("tr", "", ...cells);
  };
  each(parent.querySelector("tbody") as Element, rows, keyOf, create, (tr, row) => {
    for (const [i, heading] of headings.entries())
      fill(tr.children[i] as HTMLElement, columns[heading](row), align(heading));
  });
}

/** Gives a menu its values with their texts, and chooses one. */
export function options(select: HTMLSelectElement, choices: [value: string, text: string][], chosen: string): void {
  each(
    select,
    choices,
    ([value]) => value,
    () => make("option"),
    (option, [value, text]) => {
      (option as HTMLOptionElement).value = value;
      write(option, text);
    },
  );
  if (select.value !== chosen)
    select.selectedIndex = Math.max(
      choices.findIndex(([value]) => value === chosen),
      0,
    );
}

/** Shows named figures in a description list. */
export function figures(parent: HTMLElement, named: Record<string, Cell>): void {
  const create = () => make("div", "figure", make("dt"), make("dd"));
  each(
    parent,
    Object.entries(named),
    ([name]) => name,
    create,
    (pair, [name, cell]) => {
      write(pair.children[0], name);
      fill(pair.children[1] as HTMLElement, cell);
    },
  );
}

/** Shows named amounts as bars, against the largest. */
export function bars(parent: HTMLElement, amounts: [string, number][], format: (amount: number) => string): void {
  const most = Math.max(...amounts.map(([, amount]) => amount), Number.MIN_VALUE);
  const create = () => make("div", "", make("span"), make("i"), make("span", "number"));
  each(
    parent,
    amounts,
    ([name]) => name,
    create,
    (row, [name, amount]) => {
      write(row.children[0], name);
      (row.children[1] as HTMLElement).style.width = `${(100 * amount) / most}%`;
      write(row.children[2], format(amount));
    },
  );
}

/** A cell that holds a button for each action, by its text. */
export function buttons(actions: Record<string, () => void>, className = ""): Cell {
  return (cell) =>
    each(
      cell,
      Object.entries(actions),
      ([text]) => text,
      () => make("button"),
      (element, [text, onclick]) => {
        write(element, text, className);
        element.onclick = onclick;
      },
    );
}
