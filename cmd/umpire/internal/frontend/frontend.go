// Package frontend runs a game's own build of its page, such as Vite's.
package frontend

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
)

// Exists reports whether the game in dir has a package.json with a build script.
func Exists(dir string) (bool, error) {
	path := filepath.Join(dir, "package.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	var manifest struct{ Scripts struct{ Build string } }
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &manifest)
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	return manifest.Scripts.Build != "", nil
}

// Build runs the build script for `umpire dev`. UMPIRE_DEV tells it so, and asks it for source maps.
func Build(ctx context.Context, dir string) error {
	cmd := child.Command(ctx, dir, "npm", "run", "--silent", "build")
	cmd.Env = append(cmd.Environ(), "UMPIRE_DEV=1", "NO_COLOR=1") // the output may be shown in the page
	err := child.Run(cmd)
	if _, missing := os.Stat(filepath.Join(dir, "node_modules")); err != nil && missing != nil {
		return fmt.Errorf("%w\nThere is no node_modules: run `npm install`, and save a file to try again", err)
	}
	return err
}
