package umpire_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/wire"
)

const forwardedFor = "X-Forwarded-For"

var loopbackProxy = []string{"127.0.0.1"}

func TestWrongSettingsAreNamed(t *testing.T) {
	duel := newStage("duel", 2).Type
	for name, config := range map[string]umpire.Config{
		"Config.DrainTimeout is 30ns":       {DrainTimeout: 30},
		"Config.EmptyRoomTimeout is -1s":    {EmptyRoomTimeout: -time.Second},
		"Config.Limits.Rooms is -1":         {Limits: umpire.Limits{Rooms: -1}},
		"Config.Limits.MessageBytes is 64":  {Limits: umpire.Limits{MessageBytes: 64}},
		`Config.Proxies has "nginx"`:        {Proxies: []string{"nginx"}},
		"Config.Origins":                    {Origins: []string{"https://game.example/play"}},
		`Config.PublicURL is "host:8080"`:   {PublicURL: "host:8080"},
		"Directory needs Config.PublicURL,": {Directory: directory.Share(new(directory.Memory))},
	} {
		if _, err := umpire.NewServer(config, duel); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
	for name, types := range map[string][]game.Type{
		"at least one":    nil,
		`the Name "duel"`: {duel, duel},
		"MaxPlayers":      {newStage("duel", -1).Type},
	} {
		if _, err := umpire.NewServer(umpire.Config{}, types...); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("got %v, want %s", err, name)
		}
	}
}

func TestLimitsReachRoomsAndSockets(t *testing.T) {
	limits := umpire.Limits{MessageBytes: 2000, StringBytes: 10, BlobBytes: 20, ListLength: 30, MessagesPerSecond: 10, Burst: time.Second}
	s := serve(t, umpire.Config{Limits: limits}, newStage("duel", 4).Type)
	large, flooder, bystander := s.join(wire.Hello{}), s.join(wire.Hello{}), s.join(wire.Hello{})
	if large.MaxMessage != 2000 || large.Limits != (wire.ValueLimits{String: 10, Bytes: 20, List: 30}) {
		t.Errorf("the welcome announces %d and %+v", large.MaxMessage, large.Limits)
	}
	_ = large.conn.WriteMessage(websocket.BinaryMessage, make([]byte, 2001))
	large.wantClosed(wire.CloseTooBig, "")
	for range 100 {
		_ = flooder.conn.WriteMessage(websocket.BinaryMessage, []byte{8, 1})
	}
	flooder.wantClosed(wire.CloseLimit, "")
	s.awaitPlayers(1)
	bystander.wantPlaying()
}

func TestValuesAndEntitiesPassAtTheLimitAndCloseOneOver(t *testing.T) {
	type order struct {
		Text   string
		Blob   []byte
		List   []bool
		Spawns int
	}
	place, shop := game.NewRPC[order]("place"), newStage("shop", 8)
	shop.Schema, shop.Setup = game.Schema{place}, func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			place.Handle(p, func(_ *game.Call, o order) error {
				for range o.Spawns {
					p.Spawn(0)
				}
				return nil
			})
		})
	}
	s := serve(t, umpire.Config{Limits: umpire.Limits{StringBytes: 10, BlobBytes: 20, ListLength: 30, Entities: 40}}, shop.Type)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for reason, over := range map[string]order{
		"limit of 10": {Text: strings.Repeat("x", 11)}, "limit of 20": {Blob: make([]byte, 21)},
		"limit of 30": {List: make([]bool, 31)}, "at most 40": {Spawns: 1},
	} {
		c, err := bot.Dial(ctx, s.url, bot.Options{})
		if err != nil {
			t.Fatal(err)
		}
		full := bot.Call(c.Me(), place, order{strings.Repeat("x", 10), make([]byte, 20), make([]bool, 30), 39}) // and their own entity
		if err := c.Until(ctx, func() bool { return full.Done }); err != nil || full.Err != nil {
			t.Errorf("at the limits: %v, %v", err, full.Err)
		}
		bot.Send(c.Me(), place, over)
		if why := c.Run(ctx).Error(); !strings.HasPrefix(why, "limit: ") || !strings.Contains(why, reason) {
			t.Errorf("closed with %q, want %q", why, reason)
		}
		c.Drop()
	}
}

func TestSeatsAndRoomsForEachAddress(t *testing.T) {
	s := serve(t, umpire.Config{Proxies: loopbackProxy, Limits: umpire.Limits{PerAddress: 2}}, newStage("duel", 8).Type)
	const home = "2001:db8::1"
	first, second := s.join(wire.Hello{}, forwardedFor, home), s.join(wire.Hello{Create: true}, forwardedFor, home)
	s.try(wire.Hello{}, forwardedFor, "2001:db8::2").wantClosed(wire.CloseLimit, "too many players")
	s.join(wire.Hello{}, forwardedFor, "2001:db8:1::1")

	first.drop()
	s.try(wire.Hello{}, forwardedFor, home).wantClosed(wire.CloseLimit, "too many players")
	s.join(wire.Hello{Resume: first.Resume}, forwardedFor, home)

	second.leave()
	s.awaitPlayers(2)
	s.try(wire.Hello{Create: true}, forwardedFor, home).wantClosed(wire.CloseLimit, "too many rooms")
	s.join(wire.Hello{}, forwardedFor, home)
}

func TestAnUnnamedProxyIsNotBelieved(t *testing.T) {
	s := serve(t, umpire.Config{Limits: umpire.Limits{PerAddress: 1}}, newStage("duel", 8).Type)
	s.join(wire.Hello{}, forwardedFor, "192.0.2.1")
	s.try(wire.Hello{}, forwardedFor, "192.0.2.2").wantClosed(wire.CloseLimit, "your address")
	if got := strings.Count(s.log.String(), "Config.Proxies"); got != 1 {
		t.Errorf("the operator was warned %d times", got)
	}
}

func TestUnfinishedHandshakes(t *testing.T) {
	patient := serve(t, umpire.Config{Limits: umpire.Limits{PerAddress: 1}}, newStage("duel", 8).Type)
	slow := connect(t, dialer, patient.url)
	patient.try(wire.Hello{}).wantClosed(wire.CloseLimit, "too many connections")
	slow.hello(wire.Hello{}).wantSeat()

	hasty := serve(t, umpire.Config{Limits: umpire.Limits{Handshake: 20 * time.Millisecond}}, newStage("duel", 8).Type)
	connect(t, dialer, hasty.url).say(nil).wantClosed(wire.CloseTimeout, "no hello")
}
