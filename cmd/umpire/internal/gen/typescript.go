package gen

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

const module = `%simport * as sdk from "./sdk/umpire.js";

export * from "./sdk/umpire.js";

const bound = { type: %s, schema: %s, version: %s%s };

export function join(first, second) {
  const isAddress = first === undefined || typeof first === "string" || first instanceof URL;
  return isAddress ? sdk.join(first, { ...second, ...bound }) : sdk.join({ ...first, ...bound });
}
%s`

// loader is shared by the room types' modules, so that a page starts the steps once. Bundlers find the file by this form of URL.
const loader = `import { StepModule } from "./steps.js";

export const module = new StepModule(new URL(%s, import.meta.url), %s);
`

const declaration = `import type * as sdk from "./sdk/umpire.js";

export * from "./sdk/umpire.js";
%[3]s
/** The contract of the room type %[1]s. */
export interface Schema {
%[2]s}

export type Room = sdk.Room<Schema>;
export type Entity = sdk.Entity<Schema>;
export type JoinOptions = Omit<sdk.JoinOptions, "type" | "schema" | "version">;

/**
 * Joins a room of the type %[1]s, and resolves once its state is in. If the server's
 * schema or version is no longer this one, it rejects with the code "incompatible".
 */
export function join(options?: JoinOptions): Promise<Room>;
export function join(url: string | URL | undefined, options?: JoinOptions): Promise<Room>;
`

// render returns a game's client, by path.
func (c client) render() (map[string]string, error) {
	game := c.Game
	files := map[string]string{
		"sdk/umpire.d.ts":  "export * from \"./types/index.js\";\n",
		"sdk/testing.d.ts": "export * from \"./types/testing.js\";\n",
	}
	for name, text := range game.SDK {
		files["sdk/"+name] = text
		if entry, ok := strings.CutSuffix(name, ".js"); ok && game.SDK["types/"+entry+"/index.d.ts"] != "" {
			files["sdk/"+entry+".d.ts"] = "export * from \"./types/" + entry + "/index.js\";\n"
		}
	}
	if c.program != nil {
		files["sdk/module.js"] = fmt.Sprintf(loader, quote("./"+c.program.fileName()), quote(c.program.hash))
	}
	for _, t := range game.Types {
		n, err := nameTypes(&t, game.SDK["types/index.d.ts"])
		if err != nil {
			return nil, fmt.Errorf("room type %q: %w", t.Name, err)
		}
		values, declared := n.constants(t.Constants)
		imports, option := plugins(t.Plugins, c.program)
		if t.Steps != nil || t.Meshes {
			imports += "import { module } from \"./sdk/module.js\";\n"
		}
		if t.Steps != nil {
			bound, types := n.steps(t.Steps, c.program)
			values, declared = append(values, bound...), append(declared, types...)
		}
		files[t.Name+".js"] = fmt.Sprintf(module, imports, quote(t.Name), quote(t.Fingerprint), quote(t.Version), option, paragraph(values))
		files[t.Name+".d.ts"] = fmt.Sprintf(declaration, quote(t.Name), n.members(t.Schema), paragraph(n.aliases())+paragraph(declared))
	}
	return files, nil
}

// plugins returns the lines that import a type's plugins, and the option that passes them to a join.
func plugins(names []string, p *program) (imports, option string) {
	var pairs []string
	for _, name := range names {
		var value string
		switch name {
		case "steps":
			value = "(session) => module.plugin(session, steps)"
		case "meshes":
			value = fmt.Sprintf("(session) => module.meshes(session, %d)", len(p.steps))
		default:
			value = "$" + name // no constant of the game's has such a name
			imports += fmt.Sprintf("import { %s as %s } from %s;\n", name, value, quote("./sdk/"+name+".js"))
		}
		pairs = append(pairs, name+": "+value)
		option = ", plugins: { " + strings.Join(pairs, ", ") + " }"
	}
	return imports, option
}

// steps returns the lines that bind a type's steps to the module, and those that declare them.
func (n *names) steps(all []host.Step, p *program) (values, declared []string) {
	values = []string{"export const steps = {"}
	declared = []string{"/** The game's steps, compiled from Go. */", "export const steps: {"}
	for _, s := range all {
		kind, value := "GoStep", fmt.Sprintf("module.bindStep(%s, %d, %s, %s)", quote(s.Name), p.index(s), s.State, s.Input)
		if s.Set {
			kind, value = "SetStep", fmt.Sprintf("module.bindSet(%s, %d)", quote(s.Name), p.index(s))
		}
		values = append(values, "  "+member(s.Name, value)+",")
		typ := fmt.Sprintf(`import("./sdk/types/steps/index.js").%s<%s, %s>`, kind, n.typeOf(s.State), n.typeOf(s.Input))
		declared = append(declared, "  readonly "+member(s.Name, typ)+";")
	}
	return append(values, "};", "export const stepsReady = module.ready;"),
		append(declared, "};", "/** Resolves once the steps can run. It rejects only if they never will. */", "export const stepsReady: Promise<void>;")
}

// paragraph sets lines apart from what is before them.
func paragraph(lines []string) string {
	if lines == nil {
		return ""
	}
	return "\n" + strings.Join(lines, "\n") + "\n"
}

// aliases declares the named types. An interface would not do: unlike the
// object that it stands for, it is not assignable to a Record<string, unknown>.
func (n *names) aliases() (lines []string) {
	for _, t := range n.types {
		shape := n.shapeOf(t.node)
		if t.members != nil {
			shape = fmt.Sprintf("(typeof %[1]s)[keyof typeof %[1]s]", t.name)
		}
		lines = append(lines, fmt.Sprintf("export type %s = %s;", t.name, shape))
	}
	return lines
}

// constants returns the lines that define the constants and enums, and those that declare them.
func (n *names) constants(all wire.Constants) (values, declared []string) {
	for _, e := range all.Enums {
		var pairs, types []string
		for _, m := range e.Members {
			pairs, types = append(pairs, member(m.Name, m.Literal)), append(types, "readonly "+member(m.Name, m.Literal))
		}
		name := n.typeOf(e.Type)
		values = append(values, fmt.Sprintf("export const %s = { %s };", name, strings.Join(pairs, ", ")))
		declared = append(declared, fmt.Sprintf("export const %s: %s;", name, object(types...)))
	}
	for _, c := range all.Values {
		values = append(values, fmt.Sprintf("export const %s = %s;", c.Name, c.Literal))
		declared = append(declared, fmt.Sprintf("export const %s: %s;", c.Name, n.typeOf(c.Type)))
	}
	return values, declared
}

// members writes the body of an interface that extends the SDK's Schema.
func (n *names) members(s *wire.Schema) string {
	var props, components, writable, rpcs, events, inputs []string
	for _, slot := range s.Slots {
		switch {
		case strings.HasPrefix(slot.Name, "$"): // the SDK declares the built-in ones
		case slot.Component:
			components = append(components, member(slot.Name, n.typeOf(slot.Type)))
		default:
			props = append(props, member(slot.Name, n.typeOf(slot.Type)))
		}
		if slot.Writable {
			writable = append(writable, quote(slot.Name))
		}
	}
	for _, m := range s.RPCs {
		parts := []string{member("args", n.typeOf(m.Args))}
		if m.Reply != nil {
			parts = append(parts, member("reply", n.typeOf(m.Reply)))
		}
		rpcs = append(rpcs, member(m.Name, object(parts...)))
	}
	for _, m := range s.Events {
		events = append(events, member(m.Name, n.typeOf(m.Args)))
	}
	for _, m := range s.Inputs {
		inputs = append(inputs, member(m.Name, object(member("input", n.typeOf(m.Args)), member("state", n.typeOf(m.Reply)))))
	}
	if writable == nil {
		writable = []string{"never"}
	}
	return section("props", props) + "  writable: " + strings.Join(writable, " | ") + ";\n" +
		section("components", components) + section("rpcs", rpcs) + section("events", events) + section("inputs", inputs)
}

func section(name string, members []string) string {
	if members == nil {
		return "  " + name + ": Record<never, never>;\n"
	}
	return "  " + name + ": {\n    " + strings.Join(members, ";\n    ") + ";\n  };\n"
}

func (n *names) typeOf(t *wire.Type) string {
	if named := n.byNode[t]; named != nil {
		return named.name
	}
	return n.shapeOf(t)
}

// shapeOf spells a type out, whether or not it has a name.
func (n *names) shapeOf(t *wire.Type) string {
	switch t.Kind {
	case wire.Bool:
		return "boolean"
	case wire.Int64, wire.Uint64:
		return "bigint"
	case wire.String:
		return "string"
	case wire.Bytes:
		return "Uint8Array"
	case wire.Vector:
		return "sdk.Vec3"
	case wire.Rotation:
		return "sdk.Quat"
	case wire.List:
		return n.typeOf(t.Elem) + "[]"
	case wire.Map:
		return fmt.Sprintf("ReadonlyMap<%s, %s>", n.typeOf(t.Key()), n.typeOf(t.Item()))
	case wire.Struct:
		var fields []string
		for _, f := range t.Fields {
			fields = append(fields, member(f.Name, n.typeOf(f.Type)))
		}
		return object(fields...)
	default:
		return "number"
	}
}

func object(members ...string) string {
	if members == nil {
		return "Record<string, never>" // {} would take any value at all
	}
	return "{ " + strings.Join(members, "; ") + " }"
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func member(name, typ string) string {
	if !identifier.MatchString(name) {
		name = quote(name)
	}
	return name + ": " + typ
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string, which cannot fail
	return string(quoted)
}
