// Package gen writes a game's typed client: a module for each room type, the SDK that the game was
// built with, and its steps as WebAssembly.
package gen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/internal/describe"
	"github.com/umpire/umpire/internal/stepcode"
)

// DefaultOut is where the client goes, from the game's directory.
const DefaultOut = "web/gen"

// patience is how long a game may take to reach umpire.NewServer.
const patience = 20 * time.Second

// A client is all that is generated for a game.
type client struct {
	*describe.Game
	program *program // nil if the game has neither steps nor meshes for the page
}

// Run builds the game in dir and writes its client to out. It returns the paths of the room types' modules.
// Warnings go to standard error.
func Run(ctx context.Context, dir, out string, args []string) (modules []string, err error) {
	err = withBinary(func(binary string) error {
		c, _, err := generate(ctx, dir, out, binary, args)
		if err != nil {
			return err
		}
		for _, t := range c.Types {
			modules = append(modules, filepath.Join(out, t.Name+".js"))
		}
		return nil
	})
	return modules, err
}

// Update is Run that leaves the game in binary, as it was before out was written. It reports whether out changed.
func Update(ctx context.Context, dir, out, binary string, args []string) (changed bool, err error) {
	_, changed, err = generate(ctx, dir, out, binary, args)
	return changed, err
}

// Check fails if Run would change anything, and names each file that it would.
func Check(ctx context.Context, dir, out string, args []string) error {
	return withBinary(func(binary string) error {
		c, err := load(ctx, dir, binary, args)
		if err != nil {
			return err
		}
		return c.check(out)
	})
}

func generate(ctx context.Context, dir, out, binary string, args []string) (c client, changed bool, err error) {
	c, err = load(ctx, dir, binary, args)
	if err != nil {
		return c, false, err
	}
	sources, err := c.compareSources()
	if err != nil {
		return c, false, err
	}
	// The fingerprints come from the server, which must first embed the sources of its steps.
	if len(sources) > 0 {
		if err := apply(sources); err != nil {
			return c, false, err
		}
		c, err = load(ctx, dir, binary, args)
		if err != nil {
			return c, false, err
		}
	}
	changed, err = c.write(ctx, out)
	return c, changed, err
}

func withBinary(use func(binary string) error) error {
	scratch, err := os.MkdirTemp("", "umpire-gen-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	return use(filepath.Join(scratch, "game.exe"))
}

// load builds the game in dir, and has it describe itself.
func load(ctx context.Context, dir, binary string, args []string) (c client, err error) {
	if err := Build(ctx, dir, binary); err != nil {
		return c, err
	}
	c.Game, err = Describe(ctx, dir, binary, args)
	if err != nil {
		return c, err
	}
	c.program, err = programOf(ctx, dir, c.Game)
	return c, err
}

// Build compiles the main package in dir.
func Build(ctx context.Context, dir, binary string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a directory: name the one that has the game's main package", dir)
	}
	// Unlike the default mode, exe refuses a package that is not a program.
	err := child.Run(child.Command(ctx, dir, "go", "build", "-buildmode=exe", "-buildvcs=false", "-o", binary, "."))
	if err != nil && strings.Contains(err.Error(), stepcode.SourceFile) {
		return fmt.Errorf("%w\nIf %s no longer fits its package, delete it: `umpire gen` writes it again", err, stepcode.SourceFile)
	}
	return err
}

// Describe runs a game's binary as far as umpire.NewServer, and returns what that reports.
func Describe(ctx context.Context, dir, binary string, args []string) (*describe.Game, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	file := binary + ".json"
	defer os.Remove(file)
	cmd := child.Command(ctx, dir, binary, args...)
	cmd.Env = append(cmd.Environ(), describe.Variable+"="+file)
	failure := child.Run(cmd)
	text, err := os.ReadFile(file)
	switch {
	case err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		return nil, fmt.Errorf("the game did not call umpire.ListenAndServe or umpire.NewServer within %v", patience)
	case failure != nil:
		return nil, fmt.Errorf("the game stopped before its server started:\n%w", failure)
	case err != nil:
		return nil, errors.New("the program ended without calling umpire.ListenAndServe or umpire.NewServer")
	}
	var game describe.Game
	if err := json.Unmarshal(text, &game); err != nil {
		return nil, fmt.Errorf("the game's version of Umpire is newer than this command, so update the command: %w", err)
	}
	return &game, nil
}
