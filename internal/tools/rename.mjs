// Gives the SDK's own properties short names. Classes use the same few names over again, which compresses well.
import { parse } from "acorn";
import { transform } from "esbuild";

// Properties that only the SDK's own objects have, and that may therefore be renamed. None may be a name in the
// public API, on the wire or in the platform, or an optional member of an interface that a class implements.
const internal = `abandon ack act added advance afterStep agenda all applied apply arm axes backedUp before beforeStep
  behind blend bodies byte callback centre change channels check choose claim clock codec commit contract controls copies copy correct
  correction count deadline decided deflected destroyed detach disconnect dormant draw drawTime drive driver drivers
  effect emit enteredAt epoch event eventful eventSize exact extent fail failed fastest feet fixed32 float flush flushedAt
  flushIfStill forget format fourth frame gap grid groupCount hash home hungUp hurry idle ids index int interpolate
  isJolt isOurs joined keepAlive landing largest last late leash link listeners live long makeRoom mask member micros mismatch mix models mood more
  moveFormat movers moving negative newest newestTime number oldest on onDraw onFrame onSet onSync onWrite op opened ownership packer patience
  pending pin places playhead poll pong post prediction predictions prune quarter quat quiet raw read readState
  reclaim reconcile record release removed replica report reports requests reserve residual restart revision rpc sample samples save scene
  seek session show shown sinceJolt skip slide slot solids sought standing step stepper stop switched sync syncAt
  take target tell time told touch touched track uint unsent uplink urgent usedAt value vec waiting watch welcome
  wide wrap write writes`.split(/\s+/);

/** Matches those, and private members once they are ordinary. */
export const internalProperties = new RegExp(`^(_.*|${internal.join("|")})$`);

/** A game holds objects of these classes, and may copy, print or extend them, so their private members stay private. */
const HELD = ["Copy", "Entity", "Level", "Mover", "Room", "Weapon"];

/** Names that are public elsewhere, but that these classes use only for the fields of the motion codec's Axis. */
const CODEC = { classes: ["Axis", "Decoder", "Track"], names: /^(acceleration|kind|mode|offset|size|velocity)$/ };

/** In the order in which terser uses them for variables. */
const LETTERS = [..."tieshrnoalcudfpmgybvkjqABCDEFGHIJKLMNOPQRSTUVWXYZ"];

function* walk(node) {
  if (!node || typeof node !== "object") return;
  if (node.type) yield node;
  for (const child of Object.values(node)) yield* walk(child);
}

const nodesOf = (text) => [...walk(parse(text, { ecmaVersion: 2022, sourceType: "module" }))];

/** Replaces the text of nodes that do not overlap. */
function edit(text, edits) {
  edits.sort(([a], [b]) => b.start - a.start);
  return edits.reduce((edited, [{ start, end }, by]) => edited.slice(0, start) + by + edited.slice(end), text);
}

/** Makes private members, and the codec's fields, ordinary ones that start with "_". */
function openClasses(text) {
  const classes = nodesOf(text).filter((node) => node.init?.type === "ClassExpression");
  const missing = [...HELD, ...CODEC.classes].filter((name) => !classes.some(({ id }) => id.name === name));
  if (missing.length) throw new Error(`the SDK has no class ${missing.join(" or ")}`);
  const edits = [];
  for (const { id, init } of classes.filter(({ id }) => !HELD.includes(id.name))) {
    for (const node of walk(init)) {
      // The space keeps the name apart from a keyword, as in "get#name".
      if (node.type === "PrivateIdentifier") edits.push([node, ` _${id.name}_${node.name}`]);
      const key = node.property ?? node.key;
      if (CODEC.classes.includes(id.name) && key?.type === "Identifier" && !node.computed && CODEC.names.test(key.name))
        edits.push([key, node.shorthand ? `_${key.name}:${key.name}` : `_${key.name}`]);
    }
  }
  // The other classes all use the same private names.
  for (const { init } of classes.filter(({ id }) => HELD.includes(id.name))) {
    const uses = [...walk(init)].filter((node) => node.type === "PrivateIdentifier");
    const names = [...new Set(uses.map(({ name }) => name))];
    for (const node of uses) edits.push([node, `#p${names.indexOf(node.name)}`]);
  }
  return edit(text, edits);
}

/** Returns the module's own variables, the commonest first. */
export function variables(text) {
  const nodes = nodesOf(text);
  const uses = new Map();
  for (const { type, name } of nodes) if (type === "Identifier") uses.set(name, (uses.get(name) ?? 0) + 1);
  const declared = nodes[0].body.flatMap((node) => node.declarations ?? []).map(({ id }) => id.name);
  return declared.filter(Boolean).sort((a, b) => uses.get(b) - uses.get(a) || (a < b ? -1 : 1));
}

/** Returns the new name of each chosen property, the commonest first. Two share one only if no object can have both. */
function shortNames(nodes, chosen) {
  const uses = new Map();
  for (const node of nodes) {
    const key = node.property ?? node.key;
    if (key?.type === "Identifier" && !node.computed) uses.set(key.name, (uses.get(key.name) ?? 0) + 1);
  }
  const keys = (members) => members.map((member) => member.key?.name);
  const classes = nodes.filter((node) => node.type === "ClassExpression" || node.type === "ClassDeclaration");
  const members = classes.map((node) => keys(node.body.body));
  const ofSubclasses = members.filter((_, i) => classes[i].superClass).flat();
  // A plain object may be given any of these later, so they all count as one object's.
  const plain = [
    ...nodes.filter((node) => node.type === "ObjectExpression").flatMap((node) => keys(node.properties)),
    ...[...uses.keys()].filter((name) => !members.flat().includes(name)),
  ];
  // Any class is taken to be a subclass's base.
  const objects = [plain, ...members.map((own) => [...own, ...ofSubclasses])].map((names) => new Set(names));

  const free = [...LETTERS, ...LETTERS.flatMap((a) => LETTERS.map((b) => b + a))].filter((name) => !uses.has(name));
  const short = {};
  for (const [name] of [...uses].filter(([name]) => chosen.test(name)).sort((a, b) => b[1] - a[1])) {
    const neighbours = objects.filter((object) => object.has(name)).flatMap((object) => [...object]);
    const taken = new Set(neighbours.map((other) => short[other]));
    short[name] = free.find((candidate) => !taken.has(candidate));
  }
  return short;
}

/** Takes a bundle whose names are as in the source, and returns it with short properties, and their new names. */
export async function rename(bundle) {
  const text = openClasses(bundle);
  const nodes = nodesOf(text);
  const mangleCache = shortNames(nodes, internalProperties);
  // An ordinary field with no value needs no declaration.
  const bare = nodes.filter(
    (node) => node.type === "PropertyDefinition" && !node.value && node.key.type === "Identifier",
  );
  const lean = edit(
    text,
    bare.map((node) => [node, ""]),
  );
  const { code } = await transform(lean, {
    minifyWhitespace: true,
    format: "esm",
    target: "es2022",
    mangleProps: internalProperties,
    mangleCache,
  });
  return { code, properties: mangleCache };
}

/** Gives a plugin's bundle the short properties that the core has, so that it can use the core's objects. */
export async function renameAsCore(bundle, properties) {
  const mangleCache = Object.fromEntries(Object.entries(properties).filter(([name]) => !name.startsWith("_")));
  for (const node of nodesOf(bundle)) {
    const members = node.type === "ClassBody" ? node.body : node.type === "ObjectExpression" ? node.properties : [];
    const names = new Set(
      members.filter(({ key, computed }) => key?.type === "Identifier" && !computed).map(({ key }) => key.name),
    );
    const owners = new Map();
    for (const name of names) {
      const short = Object.hasOwn(mangleCache, name) ? mangleCache[name] : name;
      if (owners.has(short)) {
        throw new Error(
          `the core shortens "${owners.get(short)}" and "${name}" alike, and a plugin's object has both: rename one`,
        );
      }
      owners.set(short, name);
    }
  }
  const mangleProps = new RegExp(`^(${Object.keys(mangleCache).join("|")})$`);
  return (await transform(bundle, { minify: true, format: "esm", target: "es2022", mangleProps, mangleCache })).code;
}
