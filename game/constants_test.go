package game_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

func TestMistakesWithConstantsSayWhatToChange(t *testing.T) {
	type suit uint8
	for want, schema := range map[string]game.Schema{
		`"class" must be a capital letter`:   {game.Constants{"class": 1}},
		`"A-B" must be a capital letter`:     {game.Enum[suit]{"A-B": 1}},
		`constant "A" twice`:                 {game.Constants{"A": 1}, game.Constants{"A": 1}},
		"A: it is nil":                       {game.Constants{"A": nil}},
		"A: map[bool]int cannot be sent":     {game.Constants{"A": map[bool]int{}}},
		"field boss: an entity belongs":      {game.Constants{"A": struct{ Boss ecs.Entity }{}}},
		"1: -9007199254740992 is too large":  {game.Constants{"A": []int{1<<53 - 1, -1 << 53}}},
		"Enum[int] needs a type with a name": {game.Enum[int]{"A": 1}},
		"suit] lists no values":              {game.Enum[suit]{}},
		"suit] twice":                        {game.Enum[suit]{"A": 1}, game.Enum[suit]{"B": 2}},
	} {
		_, err := umpire.NewServer(umpire.Config{}, game.Type{Name: "cards", Schema: schema})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
