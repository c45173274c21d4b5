package api

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// concurrent matches the selectors that start a goroutine, a server or a connection, or that only concurrent code needs.
var concurrent = regexp.MustCompile(`^(sync|atomic|net|http|httptest|loopback|cluster|load|chaos)\.[A-Z]|^umpire\.(New|Listen)|\.(Go|Parallel|AfterFunc|Dial)$`)

// The Makefile runs some packages without the race detector, which is right only while they stay on one goroutine.
func TestSteppedPackagesAreNotConcurrent(t *testing.T) {
	for dir := range strings.FieldsSeq(makeVariable(t, "STEPPED")) {
		paths, _ := filepath.Glob(filepath.Join(root, dir, "*.go"))
		if len(paths) == 0 {
			t.Errorf("the Makefile's STEPPED names %s, which is not a package", dir)
		}
		sources := map[string]string{}
		for _, path := range paths {
			sources[path] = read(t, path)
		}
		for _, place := range concurrencyUnderTest(t, sources) {
			t.Errorf("%s is concurrent: take %s out of the Makefile's STEPPED, or test that in another package", place, dir)
		}
	}
}

func TestSteppedTestsAreNotConcurrent(t *testing.T) {
	for name := range strings.SplitSeq(makeVariable(t, "STEPPED_TESTS"), "|") {
		declared := false
		for dir := range strings.FieldsSeq(makeVariable(t, "PARTLY_STEPPED")) {
			// Only the named test counts as a test here. The others' files are read for what it uses.
			sources := map[string]string{"start_test.go": "package a\nvar _ = " + name}
			paths, _ := filepath.Glob(filepath.Join(root, dir, "*_test.go"))
			for _, path := range paths {
				text := read(t, path)
				sources[strings.TrimSuffix(path, ".go")] = text
				declared = declared || strings.Contains(text, "\nfunc "+name+"(")
			}
			for _, place := range concurrencyUnderTest(t, sources) {
				t.Errorf("%s is concurrent: take %s out of the Makefile's STEPPED_TESTS", place, name)
			}
		}
		if !declared {
			t.Errorf("the Makefile's STEPPED_TESTS names %s, which no package in PARTLY_STEPPED has", name)
		}
	}
}

func makeVariable(t *testing.T, name string) string {
	t.Helper()
	match := regexp.MustCompile("(?m)^" + name + " := (.+)$").FindStringSubmatch(read(t, root+"/Makefile"))
	if match == nil {
		t.Fatalf("the Makefile has no %s", name)
	}
	return match[1]
}

func TestConcurrencyIsFoundWhereTestsLeadToIt(t *testing.T) {
	got := concurrencyUnderTest(t, map[string]string{
		"a_test.go": "package a\nfunc TestA(t *testing.T) { t.Parallel(); table[0]() }",
		"a.go": `package a
var table = []func(){build}
func build() { _ = new(worker) }
type worker struct{ mu sync.Mutex }
func (w *worker) start() { go w.start() }
func untested() { go untested() }`,
	})
	if want := []string{"a.go:4:24", "a.go:5:28", "a_test.go:2:28"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// concurrencyUnderTest returns the concurrent places in a package's tests, and in the package's
// declarations that they lead to by name. A type's name leads to all of its methods.
func concurrencyUnderTest(t *testing.T, sources map[string]string) (places []string) {
	files := token.NewFileSet()
	unvisited := map[string][]ast.Node{}
	var pending []ast.Node
	for path, text := range sources {
		file, err := parser.ParseFile(files, path, text, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		if strings.HasSuffix(path, "_test.go") {
			for _, declaration := range file.Decls {
				pending = append(pending, declaration)
			}
		} else {
			addDeclarations(unvisited, file)
		}
	}
	for i := 0; i < len(pending); i++ {
		for node := range ast.Preorder(pending[i]) {
			switch node := node.(type) {
			case *ast.Ident:
				pending = append(pending, unvisited[node.Name]...)
				delete(unvisited, node.Name)
			case *ast.GoStmt:
				places = append(places, files.Position(node.Pos()).String())
			case *ast.SelectorExpr:
				if name := types.ExprString(node); concurrent.MatchString(name) && name != "sync.Pool" { // which is only scratch space
					places = append(places, files.Position(node.Pos()).String())
				}
			}
		}
	}
	slices.Sort(places)
	return places
}

// addDeclarations files each of a file's declarations under its name, and each method under its type's.
func addDeclarations(byName map[string][]ast.Node, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			name := node.Name.Name
			if node.Recv != nil {
				name, _, _ = strings.Cut(strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"), "[")
			}
			byName[name] = append(byName[name], node)
		case *ast.TypeSpec:
			byName[node.Name.Name] = append(byName[node.Name.Name], node)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				byName[name.Name] = append(byName[name.Name], node)
			}
		default:
			return true
		}
		return false
	})
}
