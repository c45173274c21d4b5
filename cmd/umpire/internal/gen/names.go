package gen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/wire"
)

// ownNames are those that a generated module exports or uses, besides the SDK's. The
// rest start with a small letter, as reserved words do and as no name of a game's does.
var ownNames = []string{"Schema", "Room", "Entity", "JoinOptions", "Infinity", "NaN", "Omit", "Promise", "ReadonlyMap", "Record", "Uint8Array", "URL"}

// A namedType is one of Go's that a module declares.
type namedType struct {
	describe.GoName
	name    string // in the module
	node    *wire.Type
	members []wire.Constant // of an enum
}

// names holds what one room type's module calls its types.
type names struct {
	types  []*namedType // in order of name
	byNode map[*wire.Type]*namedType
}

var (
	exportList = regexp.MustCompile(`\{[^}]*\}`)
	word       = regexp.MustCompile(`[\pL\p{Nd}_]+`)
	// Type arguments have whole import paths, and a number after a type that a function declares.
	qualifier = regexp.MustCompile(`[^\[\](),*; ]*\.|·\d+`)
)

// nameTypes names a room type's named types. sdkIndex is the declaration of the SDK's exports.
//
// A name of the SDK's is never taken, since pages import those from the same module.
func nameTypes(t *describe.Type, sdkIndex string) (*names, error) {
	taken := map[string]bool{}
	exported := strings.Join(exportList.FindAllString(sdkIndex, -1), " ")
	for _, name := range slices.Concat(ownNames, word.FindAllString(exported, -1)) {
		taken[name] = true
	}
	for _, c := range t.Constants.Values {
		if taken[c.Name] {
			return nil, fmt.Errorf("the generated module needs the name %s for itself: give that constant another", c.Name)
		}
		taken[c.Name] = true
	}
	n := collect(t)
	n.resolveClashes(taken)
	slices.SortFunc(n.types, func(a, b *namedType) int { return strings.Compare(a.name, b.name) })
	return n, nil
}

// collect finds the named types, in the schema's order, and gives each the name that it would like.
func collect(t *describe.Type) *names {
	n, byID := &names{byNode: map[*wire.Type]*namedType{}}, map[int]*namedType{}
	t.Walk(func(path string, node *wire.Type) {
		goName, named := t.GoNames[path]
		if !named || node.Kind == wire.Vector || node.Kind == wire.Rotation || node.Kind == wire.Entity {
			return
		}
		if byID[goName.ID] == nil {
			byID[goName.ID] = &namedType{GoName: goName, name: pascalCase(goName.Name), node: node}
			n.types = append(n.types, byID[goName.ID])
		}
		n.byNode[node] = byID[goName.ID]
	})
	for _, e := range t.Constants.Enums {
		n.byNode[e.Type].members = e.Members
	}
	return n
}

// resolveClashes puts the package before a name that is taken or shared, and a number after
// it if that is not enough. No type keeps a shared name, so a page cannot come to mean another by it.
func (n *names) resolveClashes(taken map[string]bool) {
	wanted := map[string]int{}
	for _, t := range n.types {
		wanted[t.name]++
	}
	var clashing []*namedType
	for _, t := range n.types {
		if taken[t.name] || wanted[t.name] > 1 {
			clashing = append(clashing, t)
		}
		taken[t.name] = true
	}
	for _, t := range clashing {
		qualified := pascalCase(t.Package) + t.name
		if t.Package == "main" {
			qualified = "Game" + t.name
		}
		t.name = qualified
		for i := 2; taken[t.name]; i++ {
			t.name = fmt.Sprint(qualified, i)
		}
		taken[t.name] = true
	}
}

// pascalCase turns gem into Gem, and Pair[int,[]example/items.Sword] into PairIntListSword.
func pascalCase(goName string) string {
	var name []rune
	plain := strings.ReplaceAll(qualifier.ReplaceAllString(goName, ""), "[]", " list ")
	for _, part := range word.FindAllString(plain, -1) {
		letters := []rune(part)
		letters[0] = unicode.ToUpper(letters[0])
		name = append(name, letters...)
	}
	return string(name)
}
