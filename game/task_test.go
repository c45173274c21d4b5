package game_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestATaskBringsACopyOfItsValueOrItsError(t *testing.T) {
	room, task := gametest.Open(t, game.Type{Name: "tasks"}), game.NewTask[[]float64]("prices")
	var heard []string
	start := func(value []float64, err error) {
		task.Go(room.Game, func(context.Context) ([]float64, error) { return value, err }, func(got []float64, err error) {
			heard = append(heard, fmt.Sprint(got, err != nil, errors.Is(err, io.EOF)))
		})
	}
	prices := []float64{1.5}
	start(prices, nil)
	start(prices, io.EOF)
	start([]float64{math.NaN()}, nil)
	listener := room.Game.Attach(room.Game.Entity(), game.ScriptFunc(func(s *game.Scope) {
		task.OnPost(s, func(got []float64) { heard = append(heard, fmt.Sprint("posted ", got)) })
	}))
	if task.Post(room.Game, prices) != nil || task.Post(room.Game, []float64{math.Inf(1)}) == nil {
		t.Error("only the second post should fail")
	}
	prices[0] = 9
	room.Step()
	listener.Detach()
	_ = task.Post(room.Game, prices) // to nobody
	room.Step()
	if want := []string{"[1.5] false false", "[] true true", "[] true false", "posted [1.5]"}; !slices.Equal(heard, want) {
		t.Errorf("the room heard %q", heard)
	}
}

func TestATaskRefusesATypeThatJSONWouldChange(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.Contains(cause, "Done") {
			t.Errorf("the panic is %s", cause)
		}
	}()
	game.NewTask[struct{ Done func() }]("job")
}
