package level

import (
	"io/fs"

	"github.com/umpire/umpire/internal/gltf"
)

func loadGLTF(fsys fs.FS, name string) (*Level, error) {
	model, err := gltf.Load(fsys, name)
	if err != nil {
		return nil, err
	}
	markers := make([]Marker, len(model.Markers))
	for i, m := range model.Markers {
		markers[i] = Marker{Name: m.Name, Class: m.Class, Position: m.Position, Rotation: m.Rotation, Volume: m.Volume, Properties: m.Properties}
	}
	l := New(model.Colliders, markers...)
	l.properties = model.Properties
	return l, nil
}
