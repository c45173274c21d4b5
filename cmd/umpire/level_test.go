package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestLevelDescribesAMap(t *testing.T) {
	using := func(tileset string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`<map width="3" height="1" tilewidth="16" tileheight="16"><tileset firstgid="1" source="` + tileset + `"/>
			<layer width="3" height="1"><data encoding="csv">1,0,1</data></layer><objectgroup><object name="spawn"/></objectgroup></map>`)}
	}
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"art/tilesets/a.tsx":    {Data: []byte(`<tileset><properties><property name="collides" value="true"/></properties></tileset>`)},
		"art/maps/near.tmx":     using("../tilesets/a.tsx"),
		"art/maps/deep/far.tmx": using("../../tilesets/a.tsx"),
		"art/maps/fence.tmx":    using("fence.tsx"),
		"art/maps/fence.tsx":    {Data: []byte(`<tileset><properties><property name="blocks" value="walkers"/></properties></tileset>`)},
		"game/go.mod":           {},
		"game/out.tmx":          using("../art/tilesets/a.tsx"),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(dir, "art/maps"))
	const summary = `{"triangles":0,"colliders":2,"markers":1,"bounds":{"min":[0,0,0],"max":[48,16,0]}}` + "\n"
	for args, want := range map[string]string{
		"near.tmx":               summary,
		"fence.tmx":              strings.Replace(summary, `"bounds"`, `"blocks":{"walkers":2},"bounds"`, 1),
		"deep/far.tmx":           "unless --root",
		"deep/far.tmx --root ..": summary,
		"near.tmx --root deep":   "not inside --root",
		"../../game/out.tmx":     "is outside",
		"gone.tmx":               "no such file",
	} {
		var out strings.Builder
		cmd := rootCommand()
		cmd.SetOut(&out)
		cmd.SetArgs(strings.Fields("level " + args))
		if err := cmd.Execute(); out.String() != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q and %v, want %q", args, out.String(), err, want)
		}
	}
}
