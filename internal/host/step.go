package host

import (
	"github.com/umpire/umpire/internal/stepcode"
	"github.com/umpire/umpire/internal/wire"
)

// A Step is a function of the game's that `umpire gen` compiles for the page.
type Step struct {
	Name  string        `json:"name"`
	Func  stepcode.Func `json:"func"`
	Set   bool          `json:"set,omitempty"`
	Input *wire.Type    `json:"input"`
	State *wire.Type    `json:"state"`
}
