package terrain

import (
	"encoding/binary"
	"fmt"
	"strings"
)

const document = `{"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":%d,"min":[%v,%v,%v],"max":[%v,%v,%v]},
{"bufferView":1,"componentType":5125,"type":"SCALAR","count":%d}],
"bufferViews":[{"buffer":0,"byteLength":%[9]d},{"buffer":0,"byteOffset":%[9]d,"byteLength":%d}],
"buffers":[{"byteLength":%d}]}`

// GLB returns the world's triangles as a binary glTF file.
func (w *World) GLB() []byte {
	var positions []float32
	low, high := w.Vertices[0], w.Vertices[0]
	for _, v := range w.Vertices {
		positions = append(positions, float32(v.X), float32(v.Y), float32(v.Z))
		low.X, low.Y, low.Z = min(low.X, v.X), min(low.Y, v.Y), min(low.Z, v.Z)
		high.X, high.Y, high.Z = max(high.X, v.X), max(high.Y, v.Y), max(high.Z, v.Z)
	}
	first, second := 12*len(w.Vertices), 12*len(w.Triangles)
	text := fmt.Sprintf(document, len(w.Vertices), low.X, low.Y, low.Z, high.X, high.Y, high.Z, 3*len(w.Triangles), first, second, first+second)
	text += strings.Repeat(" ", -len(text)&3)
	var file []byte
	for _, part := range []any{
		[]byte("glTF"), uint32(2), uint32(28 + len(text) + first + second),
		uint32(len(text)), []byte("JSON" + text),
		uint32(first + second), []byte("BIN\x00"), positions, w.Triangles,
	} {
		file, _ = binary.Append(file, binary.LittleEndian, part) // each has a fixed size
	}
	return file
}
