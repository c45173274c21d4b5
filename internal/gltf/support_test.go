package gltf

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// A file is a model's parts as JSON, and its one buffer.
type file struct {
	parts map[string]string
	data  []byte
}

func pack(values ...any) (data []byte) {
	for _, v := range values {
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return data
}

const positions = `{"bufferView":0,"componentType":5126,"type":"VEC3","count":4}`

// square has the corners of a unit square, in a strip's order, and one triangle of them.
func square() file {
	return file{data: pack([]float32{0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}), parts: map[string]string{
		"asset": `{"version":"2.0"}`, "scenes": `[{"nodes":[0]}]`, "nodes": `[{"mesh":0}]`,
		"meshes": `[{"primitives":[{"attributes":{"POSITION":0}}]}]`, "accessors": "[" + positions + "]",
		"bufferViews": `[{"buffer":0,"byteLength":48}]`,
	}}
}

// with replaces parts, given as names and JSON in turn.
func with(parts ...string) file {
	f := square()
	for i := 0; i < len(parts); i += 2 {
		f.parts[parts[i]] = parts[i+1]
	}
	return f
}

// and adds a view of more data for each value.
func (f file) and(values ...any) file {
	for _, v := range values {
		more := pack(v)
		f.parts["bufferViews"] = fmt.Sprintf(`%s,{"buffer":0,"byteOffset":%d,"byteLength":%d}]`, strings.TrimSuffix(f.parts["bufferViews"], "]"), len(f.data), len(more))
		f.data = append(f.data, more...)
	}
	return f
}

func (f file) json(uri string) []byte {
	whole := map[string]json.RawMessage{"buffers": fmt.Appendf(nil, `[{"byteLength":%d,"uri":%q}]`, len(f.data), uri)}
	for name, text := range f.parts {
		whole[name] = json.RawMessage(text)
	}
	text, err := json.Marshal(whole)
	if err != nil {
		panic(err)
	}
	return text
}

func (f file) embedded() []byte {
	return f.json("data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(f.data))
}

func (f file) glb() []byte {
	text := f.json("")
	text = append(text, "   "[:-len(text)&3]...)
	body := pack(uint32(len(text)), []byte("JSON"), text, uint32(4), []byte("misc"), uint32(0), uint32(len(f.data)), []byte("BIN\x00"), f.data)
	return pack([]byte("glTF"), uint32(2), uint32(12+len(body)), body)
}

func loadBytes(data []byte) (*Model, error) {
	return Load(fstest.MapFS{"m.gltf": {Data: data}}, "m.gltf")
}

func mustLoad(t *testing.T, f file) *Model {
	t.Helper()
	m, err := loadBytes(f.embedded())
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// shape lists a model's triangles, as in "0,0,0 1,0,0 0,1,0; ...".
func shape(m *Model) string {
	if len(m.Colliders) == 0 {
		return ""
	}
	var all []string
	for _, triangle := range m.Colliders[0].Mesh.Triangles() {
		var corners []string
		for _, i := range triangle {
			v := m.Colliders[0].Mesh.Vertices()[i]
			corners = append(corners, fmt.Sprint(tidy(v.X), ",", tidy(v.Y), ",", tidy(v.Z)))
		}
		all = append(all, strings.Join(corners, " "))
	}
	return strings.Join(all, "; ")
}

func tidy(x float64) string {
	text := strings.TrimSuffix(strings.TrimRight(fmt.Sprintf("%.4f", x), "0"), ".")
	if text == "-0" {
		return "0"
	}
	return text
}
