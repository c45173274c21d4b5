package gltf

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"
	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

const first = "0,0,0 1,0,0 0,1,0"

func primitives(text string) string { return `[{"primitives":[` + text + `]}]` }

func indexed(componentType int, indices any) file {
	return with("meshes", primitives(`{"attributes":{"POSITION":0},"indices":1}`),
		"accessors", fmt.Sprintf(`[%s,{"bufferView":1,"componentType":%d,"type":"SCALAR","count":3}]`, positions, componentType)).and(indices)
}

func sparse(base string, indices []uint8) file {
	return with("accessors", `[{`+base+`"componentType":5126,"type":"VEC3","count":3,
		"sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":2}}}]`).and(indices, []float32{5, 5, 5, 6, 6, 6})
}

// skinned binds the first three corners to one joint, to another, and to both. The second was bound at x = 1.
func skinned(scene, skin string, last uint8) file {
	return with("scenes", `[{"nodes":`+scene+`}]`, "skins", "["+skin+"]",
		"nodes", `[{"mesh":0,"skin":0,"scale":[9,9,9]},{"translation":[0,0,4],"children":[2]},{"translation":[1,2,0],"scale":[3,3,3]}]`,
		"meshes", primitives(`{"attributes":{"POSITION":0,"JOINTS_0":1,"WEIGHTS_0":2}}`),
		"accessors", "["+positions+`,{"bufferView":1,"componentType":5121,"type":"VEC4","count":4},
			{"bufferView":2,"componentType":5121,"normalized":true,"type":"VEC4","count":4},{"bufferView":3,"componentType":5126,"type":"MAT4","count":2}]`).
		and([16]uint8{1: 99, 4: 1, 11: last}, [16]uint8{0: 255, 4: 255, 8: 127, 11: 127},
			[2][16]float32{{0: 1, 5: 1, 10: 1, 15: 1}, {0: 1, 5: 1, 10: 1, 12: -1, 15: 1}})
}

const bound = `{"joints":[1,2],"inverseBindMatrices":3}`

func goodFiles() map[string]struct {
	file
	want string
} {
	const quarter = `"rotation":[0,0,0.7071068,0.7071068]`
	morphed := `[{"weights":[0.5],"primitives":[{"attributes":{"POSITION":0},"targets":[{"POSITION":0}]}]}]`
	return map[string]struct {
		file
		want string
	}{
		"no indices":                     {square(), first},
		"byte indices":                   {indexed(5121, []uint8{3, 2, 1}), "1,1,0 0,1,0 1,0,0"},
		"short indices":                  {indexed(5123, []uint16{3, 2, 1}), "1,1,0 0,1,0 1,0,0"},
		"int indices":                    {indexed(5125, []uint32{3, 2, 1}), "1,1,0 0,1,0 1,0,0"},
		"a strip":                        {with("meshes", primitives(`{"attributes":{"POSITION":0},"mode":5}`)), first + "; 1,0,0 1,1,0 0,1,0"},
		"a fan":                          {with("meshes", primitives(`{"attributes":{"POSITION":0},"mode":6}`)), "1,0,0 0,1,0 0,0,0; 0,1,0 1,1,0 0,0,0"},
		"points, lines and no positions": {with("meshes", primitives(`{"attributes":{"POSITION":0},"mode":0},{"attributes":{"POSITION":0},"mode":3},{"attributes":{}}`)), ""},
		"a stride and two offsets": {
			with("accessors", `[{"bufferView":0,"byteOffset":4,"componentType":5126,"type":"VEC3","count":3}]`, "bufferViews", `[{"buffer":0,"byteOffset":48,"byteLength":48,"byteStride":16}]`).
				and([]float32{9, 1, 2, 3, 9, 4, 5, 6, 9, 7, 8, 0}), "1,2,3 4,5,6 7,8,0",
		},
		"sparse":               {sparse(`"bufferView":0,`, []uint8{0, 2}), "5,5,5 1,0,0 6,6,6"},
		"sparse over zeros":    {sparse("", []uint8{1, 2}), "0,0,0 5,5,5 6,6,6"},
		"whole numbers as 1.0": {with("accessors", `[{"bufferView":0.0,"componentType":5.126e3,"type":"VEC3","count":4.0}]`), first},
		"quantised": {
			with("extensionsRequired", `["KHR_mesh_quantization"]`, "accessors", `[{"bufferView":1,"componentType":5122,"type":"VEC3","count":3,"normalized":true}]`).
				and([]int16{-32768, 0, 0, 32767, 0, 0, 0, -32767, 0}), "-1,0,0 1,0,0 0,-1,0",
		},
		"signed bytes":                  {with("accessors", `[{"bufferView":1,"componentType":5120,"type":"VEC3","count":3}]`).and([]int8{-3, 0, 0, 4, 0, 0, 0, -5, 0}), "-3,0,0 4,0,0 0,-5,0"},
		"scaled, turned and then moved": {with("nodes", `[{"mesh":0,"scale":[2,3,1],`+quarter+`,"translation":[10,0,0]}]`), "10,0,0 10,2,0 7,0,0"},
		"mirrored":                      {with("nodes", `[{"mesh":0,"scale":[-1,1,1]}]`), "0,0,0 -1,0,0 0,1,0"},
		"a matrix":                      {with("nodes", `[{"mesh":0,"matrix":[1,2,3,0,4,5,6,0,7,8,9,0,10,20,30,1]}]`), "10,20,30 11,22,33 14,25,36"},
		"a parent's scale after a turn": {with("nodes", `[{"children":[1],"scale":[2,5,1]},{"mesh":0,"translation":[1,0,0],`+quarter+`}]`), "2,0,0 2,5,0 0,0,0"},
		"one mesh twice":                {with("nodes", `[{"mesh":0,"children":[1]},{"mesh":0,"translation":[0,0,1]}]`), first + "; 0,0,1 1,0,1 0,1,1"},
		"only the default scene":        {with("scene", "1", "scenes", `[{"nodes":[0]},{"nodes":[1]}]`, "nodes", `[{"mesh":9},{"mesh":0}]`), first},
		"a mesh's morph":                {with("meshes", morphed), "0,0,0 1.5,0,0 0,1.5,0"},
		"a node's morph":                {with("meshes", morphed, "nodes", `[{"mesh":0,"weights":[1]}]`), "0,0,0 2,0,0 0,2,0"},
		"a skin":                        {skinned("[0,1]", bound, 1), "0,0,4 1,2,4 -1,3,4"},
		"a skin with no matrices":       {skinned("[0,1]", `{"joints":[1,2]}`, 1), "0,0,4 4,2,4 0.5,3,4"},
		"joints outside the scene":      {skinned("[0]", bound, 1), first},
		"instances": {
			with("nodes", `[{"mesh":0,"scale":[2,2,2],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":1,"ROTATION":2}}}}]`,
				"accessors", "["+positions+`,{"bufferView":1,"componentType":5126,"type":"VEC3","count":2},{"bufferView":2,"componentType":5126,"type":"VEC4","count":2}]`).
				and([]float32{0, 0, 1, 0, 0, 2}, []float32{0, 0, 0, 1, 0, 0, 1, 0}), "0,0,2 2,0,2 0,2,2; 0,0,4 -2,0,4 0,-2,4",
		},
		"extensions of looks":    {with("extensionsRequired", `["KHR_materials_unlit","KHR_texture_basisu","EXT_texture_webp","KHR_lights_punctual"]`), first},
		"an optional extension":  {with("extensionsUsed", `["KHR_draco_mesh_compression"]`, "meshes", primitives(`{"attributes":{"POSITION":0},"extensions":{"KHR_draco_mesh_compression":{}}}`)), first},
		"extras of another kind": {with("nodes", `[{"mesh":0,"extras":"note"}]`), first},
		"for show, by name":      {with("nodes", `[{"name":"Tree-NoCol.001","children":[1]},{"mesh":0}]`), ""},
		"for show, by extras":    {with("nodes", `[{"mesh":0,"extras":{"Collides":0}}]`), ""},
		"for show, by its mesh":  {with("meshes", `[{"extras":{"collides":false},"primitives":[{"attributes":{"POSITION":0}}]}]`), ""},
		"a solid child of that":  {with("nodes", `[{"name":"tree-nocol","mesh":0,"children":[1]},{"mesh":0,"extras":{"collides":true}}]`), first},
		"a volume":               {with("nodes", `[{"name":"goal-volume","mesh":0}]`), ""},
		"a sound's volume":       {with("nodes", `[{"mesh":0,"extras":{"volume":1}}]`), first},
	}
}

func TestTrianglesAreWhereTheFormatPutsThem(t *testing.T) {
	for name, c := range goodFiles() {
		for _, data := range [][]byte{c.embedded(), c.glb()} {
			if m, err := loadBytes(data); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if got := shape(m); got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestFilesAsTheyAreSaved(t *testing.T) {
	f := square()
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(f.embedded())
	for name, data := range map[string][]byte{
		"a BOM": append([]byte("\ufeff"), f.embedded()...), "UTF-16": wide, "bytes after a .glb": append(f.glb(), 0, 0),
		"an escaped name": f.json("my%20data.bin"), "a name as it is": f.json("my data.bin"), "a bare percent": f.json("100%.bin"),
		"a folder above": f.json(`..\shared\a.bin`),
	} {
		bin := &fstest.MapFile{Data: f.data}
		m, err := Load(fstest.MapFS{"maps/m.gltf": {Data: data}, "maps/my data.bin": bin, "maps/100%.bin": bin, "shared/a.bin": bin}, "maps/m.gltf")
		if err != nil || shape(m) != first {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCornersThatCoincideAreJoined(t *testing.T) {
	if m := mustLoad(t, with("meshes", primitives(`{"attributes":{"POSITION":0},"mode":5},{"attributes":{"POSITION":0}}`))); len(m.Colliders[0].Mesh.Vertices()) != 4 {
		t.Errorf("a square has %d vertices", len(m.Colliders[0].Mesh.Vertices()))
	}
}

func TestMarkers(t *testing.T) {
	m := mustLoad(t, with("scenes", `[{"nodes":[0],"extras":{"laps":3}}]`, "nodes", `[
		{"children":[1,2,3,4,5],"translation":[10,0,0],"rotation":[0,0.7071068,0,0.7071068]},
		{"name":"spawn.001","translation":[0,0,2],"extras":{"team":1}},
		{"name":"door-volume","scale":[1,2,-3]},
		{"name":"Lava","mesh":0,"scale":[4,2,1],"extras":{"volume":"box","class":"hazard"}},
		{"extras":{"volume":"sphere"},"scale":[2,2,2]},
		{"mesh":0}]`))
	vec := func(v r3.Vec) string { return tidy(v.X) + "," + tidy(v.Y) + "," + tidy(v.Z) }
	var got []string
	for _, k := range m.Markers {
		got = append(got, fmt.Sprintf("%q %q at %s facing %s, %s+%s around %s", k.Name, k.Class, vec(k.Position),
			vec(r3.Rotation(k.Rotation).Rotate(r3.Vec{Z: 1})), vec(k.Volume.Shape.Half), tidy(k.Volume.Shape.Radius), vec(k.Volume.Position)))
	}
	want := `"spawn.001" "spawn" at 12,0,0 facing 1,0,0, 0,0,0+0 around 0,0,0
"door-volume" "door" at 10,0,0 facing -1,0,0, 1,2,3+0 around 10,0,0
"Lava" "hazard" at 10,0,0 facing 1,0,0, 2,1,0+0 around 10,1,-2
"" "" at 10,0,0 facing 1,0,0, 0,0,0+2 around 10,0,0`
	if strings.Join(got, "\n") != want {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), want)
	}
	if m.Markers[0].Properties["team"] != 1.0 || m.Properties["laps"] != 3.0 || len(m.Colliders[0].Mesh.Triangles()) != 1 {
		t.Errorf("the properties are %v and %v, and the triangles %s", m.Markers[0].Properties, m.Properties, shape(m))
	}
}

func TestAMarkersRotationSurvivesAnyScale(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for i := range 200 {
		turn := r3.NewRotation([]float64{math.Pi, 7 * r.Float64()}[i%2], r3.Vec{X: r.NormFloat64(), Y: r.NormFloat64(), Z: r.NormFloat64()})
		scale := []r3.Vec{{X: 1, Y: 2, Z: 3}, {X: -1, Y: 1, Z: 1}, {X: 1, Z: 1}, {X: 1, Y: 1}, {Y: 1, Z: 1}}[i%5]
		a, v := compose(r3.Vec{}, quat.Number(turn), scale), r3.Vec{X: 1, Y: 2, Z: 3}
		if got, want := r3.Rotation(a.rotation()).Rotate(v), turn.Rotate(v); !(r3.Norm(r3.Sub(got, want)) < 1e-9) {
			t.Fatalf("%v scaled by %v turns to %v, want %v", turn, scale, got, want)
		}
	}
}

func brokenFiles() map[string][]byte {
	glb, chain := square().glb(), ""
	for i := range maxDepth + 1 {
		chain += fmt.Sprintf(`{"children":[%d]},`, i+1)
	}
	accessor := func(fields string) []byte { return with("accessors", `[{"type":"VEC3",`+fields+`}]`).embedded() }
	nodes := func(text string) []byte { return with("nodes", text).embedded() }
	return map[string][]byte{
		`m.gltf: it needs the extension "KHR_draco_mesh_compression"`: with("extensionsRequired", `["KHR_draco_mesh_compression"]`).glb(),
		`"EXT_meshopt_compression"`:                                   with("extensionsRequired", `["KHR_texture_transform","EXT_meshopt_compression"]`).glb(),
		`primitives[0]: it needs the extension "KHR_draco`: with("accessors", `[{"type":"VEC3","componentType":5126,"count":3}]`,
			"meshes", primitives(`{"attributes":{"POSITION":0},"extensions":{"KHR_draco_mesh_compression":{}}}`)).glb(),
		"line 2, column 10 of its JSON":                   []byte("{\n \"asset\":}"),
		"unexpected end of JSON":                          {},
		"Git LFS pointer":                                 []byte("version https://git-lfs.github.com/spec/v1\n"),
		`asset.version is "1.0"`:                          with("asset", `{"version":"1.0"}`).embedded(),
		`asset.version is "1"`:                            with("asset", `{"version":1}`, "accessors", "{}").embedded(),
		`asset.minVersion is "2.1"`:                       with("asset", `{"version":"2.1","minVersion":"2.1"}`).embedded(),
		"it has no asset.version":                         []byte("{}"),
		"accessors must be a list, not an object":         with("accessors", "{}").embedded(),
		`the extensions ["EXT_a" "KHR_b"]`:                with("extensionsRequired", `["EXT_a","KHR_mesh_quantization","KHR_b"]`).glb(),
		"vertex 2 names joint 2, and its skin has only 2": skinned("[0,1]", bound, 2).glb(),
		"skins[0]: there is no nodes[7]":                  skinned("[0,1]", `{"joints":[7]}`, 1).glb(),
		"3 joints, and only 2 inverseBindMatrices":        skinned("[0,1]", `{"joints":[0,1,2],"inverseBindMatrices":3}`, 1).glb(),
		"it has no scene":                                 with("scenes", `[]`).embedded(),
		"it ends within its header":                       glb[:8],
		"it is cut short":                                 glb[:len(glb)-1],
		"a .glb of version 1":                             pack([]byte("glTF"), uint32(1), glb[8:]),
		"byte 12: the chunk that starts here":             pack(glb[:12], uint32(math.MaxUint32), glb[16:]),
		"the first chunk must be JSON":                    pack(glb[:16], []byte("json"), glb[20:]),
		`nodes[0] "Wall": there is no meshes[4]`:          nodes(`[{"name":"Wall","mesh":4}]`),
		"nodes[0]: there is no nodes[1]":                  nodes(`[{"children":[1]}]`),
		"nodes[0]: the scene leads to it twice":           nodes(`[{"children":[1]},{"children":[0]}]`),
		"past the limit of 1000 deep":                     nodes("[" + chain + "{}]"),
		`nodes[0]: mesh must be a whole number`:           nodes(`[{"mesh":-1}]`),
		"nodes[0]: scale must be a finite number":         nodes(`[{"scale":[1e999,1,1]}]`),
		"its matrix has 3 numbers":                        nodes(`[{"matrix":[1,2,3]}]`),
		"its rotation is all zeros":                       nodes(`[{"rotation":[0,0,0,0]}]`),
		`extras.collides is "maybe"`:                      nodes(`[{"extras":{"collides":"maybe"}}]`),
		`extras.volume is "capsule"`:                      nodes(`[{"mesh":0,"extras":{"volume":"capsule"}}]`),
		"needs a size above 0":                            nodes(`[{"name":"a-volume","scale":[0,0,0]}]`),
		"vertex 1 is at {1e+10 0 0}":                      nodes(`[{"mesh":0,"scale":[1e10,1,1]}]`),
		"vertex 0 is at {NaN":                             with("accessors", `[{"bufferView":1,"componentType":5126,"type":"VEC3","count":3}]`).and([9]float32{float32(math.NaN())}).glb(),
		"nodes[0]: meshes[0].primitives[0]: index 2 names vertex 4, and there are only 4": indexed(5121, []uint8{0, 1, 4}).glb(),
		"accessors[1] has its indices":                      indexed(5126, []float32{0, 1, 2}).glb(),
		"7 is no mode":                                      with("meshes", primitives(`{"mode":7}`)).glb(),
		"accessors[0]: 5124 is no componentType":            accessor(`"componentType":5124,"count":3`),
		"accessors[0]: its 5 elements end at byte 60":       accessor(`"bufferView":0,"componentType":5126,"count":5`),
		"sparse.indices[1] is 1: they must rise":            sparse("", []uint8{2, 1}).glb(),
		"sparse.indices[1] is 3":                            sparse("", []uint8{2, 3}).glb(),
		"bufferViews[0] ends at byte 52":                    with("bufferViews", `[{"byteOffset":4,"byteLength":48}]`).glb(),
		"bufferViews[0].byteStride is 4":                    with("bufferViews", `[{"byteStride":4,"byteLength":48}]`).glb(),
		"buffers[0] has 48 bytes, and its byteLength is 99": with("buffers", `[{"byteLength":99}]`).glb(),
		"buffers[0]: it has no uri":                         square().json(""),
		"buffers[0]: illegal base64":                        square().json("data:;base64,?"),
		"gone.bin":                                          square().json("gone.bin"),
		`"../a.bin" is outside`:                             square().json("%2E%2E/a.bin"),
		`"/a.bin" is outside`:                               square().json("/a.bin"),
		`"file:///a.bin" is outside`:                        square().json("file:///a.bin"),
		"the limit of 4000000 triangles":                    accessor(`"componentType":5126,"count":4000000000`),
		"passes the limit of 4000000 triangles": with("nodes", `[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":1}}}}]`,
			"accessors", "["+positions+`,{"type":"VEC3","componentType":5126,"count":4000001}]`).glb(),
	}
}

func TestABrokenFileNamesThePlace(t *testing.T) {
	files := brokenFiles()
	files["and the limit is 200000"] = with("nodes", "["+strings.Repeat("{},", maxNodes)+"{}]").glb()
	files["and the limit is 5000000"] = []byte(strings.Repeat(",", maxValues+1))
	for want, data := range files {
		if _, err := loadBytes(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range goodFiles() {
		f.Add(c.embedded())
		f.Add(c.glb())
	}
	for _, data := range brokenFiles() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := loadBytes(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "m.gltf: ") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, k := range m.Markers {
			if !inWorld(k.Position) || !(math.Abs(quat.Abs(k.Rotation)-1) < 1e-6) {
				t.Errorf("a marker is %+v", k)
			}
		}
	})
}
