package gltf

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachSetOfLayersIsAMeshOfItsOwn(t *testing.T) {
	m := mustLoad(t, with("scenes", `[{"nodes":[0,1,4,5]}]`, "nodes", `[
		{"mesh":0},
		{"name":"Fence-Blocks-Walkers.001","mesh":0,"children":[2,3]},
		{"mesh":0},
		{"mesh":0,"extras":{"blocks":"all"}},
		{"name":"pane","mesh":0,"extras":{"Blocks":"walkers, shots"}},
		{"name":"show-nocol","mesh":0,"children":[6]},
		{"name":"smoke-blocks-sight","mesh":0}]`))
	var got []string
	for _, c := range m.Colliders {
		got = append(got, fmt.Sprintf("%v: %d", c.Blocks, len(c.Mesh.Triangles())))
	}
	if want := "all: 2; walkers: 2; walkers, shots: 1; sight: 1"; strings.Join(got, "; ") != want || m.Markers[0].Class != "Fence" {
		t.Errorf("got %q and the class %q, want %s", got, m.Markers[0].Class, want)
	}
}

func TestALayerThatIsMisspeltIsNamed(t *testing.T) {
	for node, want := range map[string]string{
		`{"name":"a-blocks-bullets"}`:     `"bullets" is no layer`,
		`{"extras":{"blocks":"bullets"}}`: `extras.blocks: "bullets" is no layer`,
		`{"extras":{"blocks":3}}`:         "must be a string",
	} {
		if _, err := loadBytes(with("nodes", "["+node+"]").embedded()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", node, err)
		}
	}
}
