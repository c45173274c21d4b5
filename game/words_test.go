package game_test

import (
	"bytes"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
)

func TestOnlyAGameErrorIsMarkedAsForThePlayer(t *testing.T) {
	asleep := &game.Error{Code: "asleep", Message: "You are asleep."}
	require := func(err error) []game.Rule { return []game.Rule{game.Require(func(*game.Call) error { return err })} }
	for name, c := range map[string]struct {
		rules     []game.Rule
		returns   error
		forPlayer bool
	}{
		"a handler's game.Error": {returns: fmt.Errorf("wrapped: %w", asleep), forPlayer: true},
		"a requirement's":        {rules: require(asleep), forPlayer: true},
		"one with no words":      {returns: &game.Error{Code: "asleep"}},
		"a handler's own error":  {returns: errors.New("no rows")},
		"a requirement's own":    {rules: require(errors.New("no rows"))},
		"a cooldown":             {rules: []game.Rule{game.Cooldown(time.Hour)}},
		"a rate limit":           {rules: []game.Rule{game.RateLimit(0.01, 1)}},
		"a cost":                 {rules: []game.Rule{game.Cost(mana, 1)}},
	} {
		d := openDuel(t, game.Schema{cast, mana}, gametest.Link{})
		cast.Handle(d.scope, func(*game.Call, spell) error { return c.returns }, c.rules...)
		var received []byte
		d.owner.OnReceive = func(msg []byte) { received = append(received, msg...) }
		bot.Send(d.mine(), cast, spell{})
		reply := bot.Call(d.mine(), cast, spell{})
		d.settle()
		failure, _ := errors.AsType[*bot.Error](reply.Err)
		want := wire.Private{Tag: wire.TagFailure, Number: 1, Code: failure.Code, Data: []byte(failure.Message), ForPlayer: c.forPlayer}
		if !bytes.Contains(received, want.Append(nil)) {
			t.Errorf("%s: %v did not come with forPlayer %v", name, failure, c.forPlayer)
		}
	}
}

func TestHasteUnderARateLimitIsNotSuspicious(t *testing.T) {
	for name, c := range map[string]struct {
		rule   game.Rule
		blamed bool
	}{"rate-limit": {game.RateLimit(1, 1), false}, "cooldown": {game.Cooldown(time.Second), true}} {
		caster := openCaster(t, gametest.Link{}, c.rule)
		expectList(t, "the codes", caster.volley(caster.mine(), spell{}, spell{}, spell{}), "ok", name, name)
		expectRules(t, caster.Room, name, name)
		expectEqual(t, "suspicion under a "+name, caster.owner.Player.Suspicion() > 0, c.blamed)
	}
}
