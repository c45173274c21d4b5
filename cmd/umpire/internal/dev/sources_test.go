package dev

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/umpire/umpire/internal/fault"
)

func gameWith(t *testing.T, files map[string]string) sources {
	root := t.TempDir()
	for name, text := range files {
		writeFile(t, filepath.Join(root, name), text)
	}
	return newSources(root, Options{Dir: root, Out: filepath.Join(root, "web/gen")})
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func TestAPanicIsAtTheAuthorsInnermostFrame(t *testing.T) {
	s := gameWith(t, map[string]string{"go.mod": "module example/gems\n", "rules/score.go": "one\r\ntwo\r\nthree\r\nfour"})
	others := []fault.Frame{
		{Function: "sort.Slice", File: "/usr/go/src/sort/slice.go", Line: 9},
		{Function: "main.setup.Handle.func1", File: framework + "@v1.0.0/game/rpc.go", Line: 9}, // inlined, so it has its caller's name
		{Function: framework + "/ecs.Get", File: filepath.ToSlash(s.root) + "/umpire/ecs/get.go", Line: 9},
		{Function: "other.org/lib.Do", File: filepath.ToSlash(s.root) + "/vendor/other.org/lib/do.go", Line: 9},
	}
	for _, root := range []string{filepath.ToSlash(s.root), "example/gems"} { // the second with -trimpath
		got := s.ofFault(fault.Report{Stack: append(others[:len(others):len(others)],
			fault.Frame{Function: "example/gems/rules.Score", File: root + "/rules/score.go", Line: 4},
			fault.Frame{Function: "main.setup", File: root + "/game.go", Line: 7},
		)})
		if got.Place != "rules/score.go:4" || got.Excerpt != "     2 | two\n     3 | three\n>    4 | four\n" {
			t.Errorf("under %s: got %+v", root, got)
		}
	}
}

func TestAPageIsShownOnlyTheSourcesOfWhatIsServed(t *testing.T) {
	s := gameWith(t, map[string]string{
		"main.js": "a script of the build", "secrets.js": "a key",
		"web/main.js": "the page's", "web/gen/sdk/umpire.js": "the SDK", "web/index.html": "<p>", "src/app.ts": "\nthe source",
		// Its first column is a library's, and the rest is the second line of app.ts.
		"dist/app.js.map": `{"version":3,"sources":["../node_modules/three/a.js","../src/app.ts"],"mappings":"AAAA,CCCA"}`,
	})
	served := map[string][]byte{
		"/play/main.js": []byte("the page's"), "/gen/sdk/umpire.js": []byte("the SDK"), "/": []byte("<p>"), "/app.js": []byte("minified"),
	}
	for path, want := range map[string]string{
		"/play/main.js?v=2": "web/main.js:1", "/?room=a": "web/index.html:1", "/app.js": "src/app.ts:2",
		"/secrets.js": "", "/../secrets.js": "", "/%zz": "",
	} {
		stack := []pageCall{
			{URL: "http://localhost/gen/sdk/umpire.js", Line: 1, Column: 1},
			{URL: "http://localhost/app.js", Line: 1, Column: 1},
			{URL: "http://localhost" + path, Line: 1, Column: 5},
		}
		got := s.ofPage(pageError{Stack: stack}, func(path string) []byte { return served[path] })
		if got.Place != want || (got.Excerpt == "") != (want == "") {
			t.Errorf("%s: got %+v, want %q", path, got, want)
		}
	}
}

func TestAPageIsShownOnlyTheGoThatItsModuleHas(t *testing.T) {
	s := gameWith(t, map[string]string{
		"go.mod": "module example/gems\n", "main.go": "code", "rules/umpire_sources.go": "", "rules/step.go": "code",
		"rules/step_test.go": "code", "rules/.env": "code", "server/keys.go": "code",
	})
	for file, shown := range map[string]bool{
		"rules/step.go": true, "main.go": false, "rules/step_test.go": false, "rules/.env": false, "rules/../server/keys.go": false,
	} {
		message := "UmpireError: a step has panicked:\npanic: oh\n\ngoroutine 1 [running]:\nexample/gems/rules.Step(0x1)\n\texample/gems/" + file + ":1 +0x2"
		got := s.ofPage(pageError{Message: message}, nil)
		if got.Message != "panic: oh" || (got.Place == file+":1") != shown || (got.Excerpt != "") != shown {
			t.Errorf("%s: got %+v", file, got)
		}
	}
}
