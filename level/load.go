package level

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Load reads a level from a file: a glTF model (.glb or .gltf) or a Tiled map (.tmx, .tmj or .json). What the file
// refers to is read from fsys too, and never from outside it. An error names the file and the place in it.
func Load(fsys fs.FS, name string) (*Level, error) {
	name = path.Clean(name)
	if !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s: a level's name must be a path inside its file system", name)
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".glb", ".gltf":
		return loadGLTF(fsys, name)
	case ".tmx", ".tmj", ".json", ".xml":
		return loadTiled(fsys, name)
	}
	return nil, fmt.Errorf("%s: a level's name must end in .glb, .gltf, .tmx, .tmj or .json", name)
}

// MustLoad is [Load] for a package's variable. It panics on an error.
func MustLoad(fsys fs.FS, name string) *Level {
	l, err := Load(fsys, name)
	if err != nil {
		panic("level: " + err.Error())
	}
	return l
}
