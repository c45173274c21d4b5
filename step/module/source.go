//go:build !wasip1

package module

import (
	"io/fs"

	"github.com/umpire/umpire/internal/stepcode"
)

// Source tells the server what a package was built from, so that it can refuse a page whose steps are other ones.
// The links are the game's packages that it imports, and the other modules that it depends on.
func Source(importPath string, files fs.FS, links ...string) {
	stepcode.Sources.Add(importPath, files, links)
}
