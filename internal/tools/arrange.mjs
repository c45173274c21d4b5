// Orders the SDK's definitions and methods so that similar code is close together, which compresses better.
// The order is kept in order.txt, a line for each definition, because finding one is slow and depends on Node's zlib.
// Names that have gone are ignored and new ones follow their neighbours, so the file needs no upkeep.
import { gzipSync } from "node:zlib";
import { parse } from "acorn";

const statements = (text) => parse(text, { ecmaVersion: 2022, sourceType: "module" }).body;

/** Whether a value reads nothing when it is defined, and so can be defined in any order. */
function isInert(node) {
  if (node?.type !== "ClassExpression") return node?.type === "ArrowFunctionExpression" || node?.type === "Literal";
  return !node.superClass && node.body.body.every((m) => !m.static && !m.computed && m.type !== "StaticBlock");
}

/** Writes a function's declaration as an arrow, which is shorter. */
function arrow(node, source) {
  const body = source(node.body);
  if (node.generator || /\b(this|arguments)\b/.test(body)) throw new Error(`${node.id.name} cannot be an arrow`);
  return `${node.id.name}=${node.async ? "async" : ""}(${node.params.map(source)})=>${body}`;
}

/** Splits a module into the definitions that may move, and the rest, which follows them in its present order. */
function split(text) {
  const source = ({ start, end }) => text.slice(start, end);
  const definitions = [];
  const define = (id, head, methods = [], tail = "") => definitions.push({ name: id.name, head, methods, tail });
  let rest = "";
  let exports = "";
  for (const node of statements(text)) {
    if (node.type === "FunctionDeclaration") define(node.id, arrow(node, source));
    else if (node.type === "ExportNamedDeclaration" && !node.declaration) exports += source(node);
    else if (node.type !== "VariableDeclaration") throw new Error(`cannot arrange ${source(node).slice(0, 60)}`);
    for (const declarator of node.declarations ?? []) {
      const { id, init, start } = declarator;
      if (id.type !== "Identifier" || !isInert(init)) rest += `,${source(declarator)}`;
      else if (init.type !== "ClassExpression") define(id, source(declarator));
      else {
        // Fields keep their order, in which they are set.
        const fields = init.body.body.filter(({ type }) => type !== "MethodDefinition");
        const methods = init.body.body.filter(({ type }) => type === "MethodDefinition");
        const head = text.slice(start, init.body.start + 1) + fields.map((f) => source(f).replace(/;?$/, ";")).join("");
        const named = methods.map((method) => ({ name: source(method.key), text: source(method) }));
        define(id, head, named, "}");
      }
    }
  }
  return { definitions, rest: `${rest};${exports}` };
}

function join({ definitions, rest }) {
  const texts = definitions.map(({ head, methods, tail }) => head + methods.map(({ text }) => text).join("") + tail);
  return `var ${texts}${rest}`;
}

/** Sorts items by the place of their names in a list. One that is not listed stays behind the item before it. */
function sortBy(names, items) {
  let place = -1;
  for (const item of items) {
    if (names.includes(item.name)) place = names.indexOf(item.name);
    item.place = place;
  }
  items.sort((a, b) => a.place - b.place);
}

/** Returns a module, whose names are as in the source, in the order that the text of order.txt gives. */
export function arrange(text, order) {
  const lines = order.split("\n").map((line) => line.split(" "));
  const methodsOf = new Map(lines.map(([name, ...methods]) => [name, methods]));
  const module = split(text);
  sortBy([...methodsOf.keys()], module.definitions);
  for (const { name, methods } of module.definitions) sortBy(methodsOf.get(name) ?? [], methods);
  return join(module);
}

/** Returns a better text for order.txt. It takes the result of arrange, and the same with its names shortened. */
export function search(arranged, short, tries) {
  const module = split(short);
  const { definitions } = module;
  for (const [i, { name, methods }] of split(arranged).definitions.entries()) {
    definitions[i].name = name;
    for (const [j, method] of methods.entries()) definitions[i].methods[j].name = method.name;
  }

  // Move a few neighbours at a time, and undo the move if it made the bundle larger.
  const random = (n) => Math.floor(Math.random() * n);
  const classes = definitions.map(({ methods }) => methods).filter((methods) => methods.length > 1);
  let best = Number.POSITIVE_INFINITY;
  for (let i = 0; i < tries; i++) {
    const list = i % 2 ? definitions : classes[random(classes.length)];
    const before = [...list];
    const moved = list.splice(random(list.length), 1 + random(1 + random(4)));
    list.splice(random(list.length + 1), 0, ...moved);
    const size = gzipSync(join(module)).length;
    if (size <= best) best = size;
    else list.splice(0, list.length, ...before);
  }
  return definitions.map((one) => `${[one, ...one.methods].map(({ name }) => name).join(" ")}\n`).join("");
}
