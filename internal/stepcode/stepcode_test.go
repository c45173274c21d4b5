package stepcode

import (
	"runtime/debug"
	"testing"
	"testing/fstest"

	"gonum.org/v1/gonum/spatial/r3"
)

// A build is what a server is made from.
type build struct {
	rules, util, server fstest.MapFS
	step                Func
	lib, other, umpire  debug.Module
}

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }

func hashAfter(change func(*build)) string {
	b := build{
		rules:  fstest.MapFS{"step.go": file("a\nb\n"), "maps/pitch.txt": file("#")},
		util:   fstest.MapFS{"util.go": file("c\n")},
		server: fstest.MapFS{"server.go": file("d\n")},
		step:   Func{"game/rules", "Step"},
		lib:    debug.Module{Path: "x.org/lib", Version: "v1.0.0", Sum: "h1:sum"},
		other:  debug.Module{Path: "x.org/li", Version: "v1.0.0"},
		umpire: debug.Module{Path: Framework, Version: "v1.0.0"},
	}
	change(&b)
	var r Registry
	r.Add("game/rules", b.rules, []string{"game/util", "x.org/lib"})
	r.Add("game/util", b.util, nil)
	r.Add("game/server", b.server, nil)
	return r.Hash([]Func{b.step}, []*debug.Module{&b.lib, &b.other, &b.umpire})
}

func TestTheHashFollowsWhatTheStepsLinkAndNothingElse(t *testing.T) {
	base := hashAfter(func(*build) {})
	for name, change := range map[string]func(*build){
		"an edit":               func(b *build) { b.rules["step.go"] = file("a\nc\n") },
		"a new file":            func(b *build) { b.rules["more.go"] = file("") },
		"embedded data":         func(b *build) { b.rules["maps/pitch.txt"] = file(".") },
		"a package it imports":  func(b *build) { b.util["util.go"] = file("e\n") },
		"another function":      func(b *build) { b.step.Name = "Slide" },
		"a module's version":    func(b *build) { b.lib.Version = "v1.0.1" },
		"a module's fork":       func(b *build) { b.lib.Replace = &debug.Module{Path: "y.org/lib", Version: "v1.0.0"} },
		"the version of Umpire": func(b *build) { b.umpire.Version = "v1.1.0" },
	} {
		if hashAfter(change) == base {
			t.Errorf("%s leaves the hash as it was", name)
		}
	}
	for name, change := range map[string]func(*build){
		"a checkout on Windows": func(b *build) { b.rules["step.go"] = file("\uFEFFa\r\nb\r\n") },
		"a test":                func(b *build) { b.rules["step_test.go"] = file("t") },
		"another package":       func(b *build) { b.server["server.go"] = file("e\n") },
		"another module":        func(b *build) { b.other.Version = "v2.0.0" },
		"vendoring":             func(b *build) { b.lib.Sum = "" },
		"a checkout's place":    func(b *build) { b.umpire.Replace = &debug.Module{Path: "../umpire", Version: "(devel)"} },
	} {
		if hashAfter(change) != base {
			t.Errorf("%s changes the hash", name)
		}
	}
}

func TestAFunctionIsNamedWithItsPackage(t *testing.T) {
	if got := FuncOf(r3.Add); got != (Func{"gonum.org/v1/gonum/spatial/r3", "Add"}) {
		t.Errorf("got %+v", got)
	}
	if got := FuncOf(Sources.Add); got != (Func{Framework + "/internal/stepcode", "(*Registry).Add-fm"}) {
		t.Errorf("got %+v", got)
	}
}
