package assetfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestReferencesStayInside(t *testing.T) {
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	err := errors.Join(
		os.MkdirAll(filepath.Join(root, "maps"), 0o755),
		os.MkdirAll(filepath.Join(root, "sets"), 0o755),
		os.Symlink("../sets", filepath.Join(root, "maps/near")),
		os.Symlink("../..", filepath.Join(root, "maps/up")),
		os.Symlink("near/../../x", filepath.Join(root, "maps/through")),
		os.Symlink(dir, filepath.Join(root, "maps/absolute")),
		os.Symlink(`a\b`, filepath.Join(root, "maps/slanted")),
		os.Symlink("../..", filepath.Join(root, `maps/a\b`)),
		os.Symlink("loop", filepath.Join(root, "maps/loop")),
	)
	if err != nil {
		t.Fatal(err)
	}
	const outside = "is outside"
	for ref, want := range map[string]string{
		"x": "maps/x", "../sets/x": "sets/x", `..\sets\x`: "sets/x", "./a//../x": "maps/x", "near/x": "maps/near/x",
		"../../x": outside, `..\..\root\x`: outside, "/x": outside, `C:\x`: outside, `\\host\x`: outside, "file:///x": outside,
		"up/x": outside, "slanted/x": outside, "through": outside, "absolute/x": outside, "loop": "symbolic links", "": "names no file",
	} {
		got, err := Resolve(os.DirFS(root), "maps/a.tmx", ref)
		if err == nil && got != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(want, "/")) {
			t.Errorf("%q: got %q, %v; want %q", ref, got, err, want)
		}
	}
}

func TestTheLimitIsForAllFilesTogether(t *testing.T) {
	r := Reader{FS: fstest.MapFS{"a": {Data: make([]byte, 600<<10)}}, Limit: 1 << 20}
	if data, err := r.Read("a"); err != nil || len(data) != 600<<10 {
		t.Fatalf("got %d bytes and %v", len(data), err)
	}
	if _, err := r.Read("a"); err == nil || !strings.Contains(err.Error(), "is 1 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}
