//go:build services

package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	server "github.com/umpire/umpire"
	"github.com/umpire/umpire/cmd/umpire/testdata/typed/track"
)

func TestGeneratedTypesAndValues(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/typed/web")); err != nil {
		t.Fatal(err)
	}
	if _, err := umpire(t, "gen", "testdata/typed", "--out", filepath.Join(dir, "gen")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "package.json"), `{"type": "module"}`)
	for _, module := range []string{"preserve", "nodenext"} {
		write(t, filepath.Join(dir, "tsconfig.json"), `{"compilerOptions": {"strict": true, "noEmit": true, "types": [], "target": "es2022", "module": "`+module+`"}}`)
		shell{t: t, dir: dir}.tsc()
	}
	shell{t: t, dir: dir}.run(filepath.Join(checkout, "internal/tools/oldest/node_modules/.bin/tsc"))
	shell{t: t, dir: dir}.run("node", "values.js")

	t.Run("the client of a type that extrapolates does so", func(t *testing.T) {
		s, err := server.NewServer(server.Config{}, track.Type)
		if err != nil {
			t.Fatal(err)
		}
		defer s.Close()
		web := httptest.NewServer(s)
		defer web.Close()
		shell{t: t, dir: dir}.run("node", "track.js", web.URL, filepath.Join(checkout, "node_modules/ws"))
	})
}
