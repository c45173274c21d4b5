package dev

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/umpire/umpire/cmd/umpire/internal/child"
	"github.com/umpire/umpire/cmd/umpire/internal/frontend"
	"github.com/umpire/umpire/cmd/umpire/internal/gen"
)

// A builder turns a game's files into a binary. The binary gives the typed client, which the
// page is built from, which the binary embeds: so a change of schema takes two compilations.
type builder struct {
	dir, out, scratch string
	args              []string

	builds    int
	generated bool // out is up to date
}

func moduleRoot(ctx context.Context, dir string) (string, error) {
	if _, err := os.Stat(dir); err != nil {
		return "", err
	}
	output, err := child.Command(ctx, dir, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("running go in %s: %w", dir, err)
	}
	goMod := strings.TrimSpace(string(output))
	if goMod == "" || goMod == os.DevNull {
		return "", fmt.Errorf("%q is not in a Go module: go to the game's directory, or make one with `umpire new`", dir)
	}
	return filepath.Dir(goMod), nil
}

// note tells the builder which files have changed. Code and data may change the schema; a page cannot.
func (b *builder) note(changed []string) {
	page := []string{".js", ".mjs", ".ts", ".jsx", ".tsx", ".html", ".css"}
	for _, path := range changed {
		b.generated = b.generated && slices.Contains(page, filepath.Ext(path))
	}
}

// missingEmbed matches Go's complaint about a page that is not built yet.
var missingEmbed = regexp.MustCompile(`pattern .*(no matching files|no embeddable files)`)

func (b *builder) build(ctx context.Context) (binary string, err error) {
	b.builds++
	binary = filepath.Join(b.scratch, fmt.Sprintf("game-%d.exe", b.builds)) // Windows locks the one that runs
	defer func() {
		if err != nil {
			os.Remove(binary)
		}
	}()
	hasFrontEnd, err := frontend.Exists(b.dir)
	if err != nil {
		return binary, err
	}
	if b.out != "" && !b.generated {
		changed, err := b.generate(ctx, binary)
		if err != nil && hasFrontEnd && missingEmbed.MatchString(err.Error()) {
			if err = frontend.Build(ctx, b.dir); err == nil {
				changed, err = b.generate(ctx, binary)
			}
		}
		if err != nil || !changed && !hasFrontEnd {
			return binary, err
		}
	}
	if hasFrontEnd {
		if err := frontend.Build(ctx, b.dir); err != nil {
			return binary, err
		}
	}
	return binary, gen.Build(ctx, b.dir, binary)
}

func (b *builder) generate(ctx context.Context, binary string) (changed bool, err error) {
	changed, err = gen.Update(ctx, b.dir, b.out, binary, b.args)
	b.generated = err == nil
	return changed, err
}
