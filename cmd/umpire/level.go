package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/umpire/umpire/internal/assetfile"
	"github.com/umpire/umpire/level"
)

func levelCommand() *cobra.Command {
	var root string
	cmd := &cobra.Command{
		Use:   "level FILE",
		Short: "Check a Tiled map or a glTF model, and describe it",
		Long: `Load a level as a server would, and print its counts and bounds as JSON.
The exit status is 1 if it cannot be loaded.`,
		Example: "  umpire level maps/village.tmx\n  umpire level arena.glb",
		Args:    oneArgument("a level's file"),
		RunE: func(cmd *cobra.Command, args []string) error {
			l, err := loadLevel(tidyPath(args[0]), root)
			if err != nil {
				return err
			}
			return json.NewEncoder(cmd.OutOrStdout()).Encode(summarise(l))
		},
	}
	cmd.Flags().StringVar(&root, "root", "", "the `directory` that the file's references must stay in (default: its Go module, or else the one above its own)")
	complete(cmd, "root", completeDirectory)
	return cmd
}

func loadLevel(file, root string) (*level.Level, error) {
	file, err := realPath(file)
	if err != nil {
		return nil, err
	}
	if root == "" {
		root = defaultRoot(filepath.Dir(file))
	}
	root, err = realPath(tidyPath(root))
	if err != nil {
		return nil, err
	}
	name, err := filepath.Rel(root, file)
	if err != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%s is not inside --root %s", file, root)
	}
	dir, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	l, err := level.Load(dir.FS(), filepath.ToSlash(name))
	if errors.Is(err, assetfile.ErrOutside) {
		err = fmt.Errorf("%w\nThose are the files in %s, unless --root names another directory", err, root)
	}
	return l, err
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// defaultRoot is the module that holds a directory, which is all that a game could embed. Outside a module it is the
// directory above, so that a map finds ../tilesets.
func defaultRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, "go.mod")); err == nil {
			return at
		}
	}
	return filepath.Dir(dir)
}

type levelSummary struct {
	Triangles int `json:"triangles"`
	Colliders int `json:"colliders"`
	Markers   int `json:"markers"`
	// Blocks counts the colliders that do not block everything, by their layers.
	Blocks map[string]int `json:"blocks,omitempty"`
	Bounds struct {
		Min [3]float64 `json:"min"`
		Max [3]float64 `json:"max"`
	} `json:"bounds"`
}

func summarise(l *level.Level) levelSummary {
	s := levelSummary{Markers: len(l.Markers()), Blocks: map[string]int{}}
	for _, c := range l.Solids().All() {
		s.Colliders++
		if c.Blocks != 0 {
			s.Blocks[c.Blocks.String()]++
		}
		if c.Mesh != nil {
			s.Triangles += len(c.Mesh.Triangles())
		}
	}
	low, high := l.Bounds().Min, l.Bounds().Max
	s.Bounds.Min, s.Bounds.Max = [3]float64{low.X, low.Y, low.Z}, [3]float64{high.X, high.Y, high.Z}
	return s
}
