package host

import "github.com/umpire/umpire/internal/wire"

// SendInputs has a joined *bot.Client send, in each step, what choose encodes for each of its driven
// entities. It predicts nothing, so it needs none of the game's code. Package bot sets it.
var SendInputs func(client any, choose func(input *wire.Type) []byte)
