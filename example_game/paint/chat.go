package paint

import (
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

const maxName, maxLine = 16, 120 // code points

// chat is the room's script that passes on what players say: four lines at once, and then one a second.
func chat(s *game.Scope) {
	say.Handle(s, func(c *game.Call, line Say) error {
		text := scripts.CleanText(line.Text, maxLine)
		if text == "" {
			return &game.Error{Code: "empty", Message: "There was nothing in it to show."}
		}
		said.Send(s, Said{Player: c.Player.Entity(), Text: text})
		return nil
	}, game.RateLimit(1, 4))
}
