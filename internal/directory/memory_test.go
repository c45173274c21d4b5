package directory_test

import (
	"testing"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/directory/directorytest"
)

func TestMemory(t *testing.T) {
	directorytest.Run(t, func(*testing.T) directory.Directory { return new(directory.Memory) })
}
