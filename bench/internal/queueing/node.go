package queueing

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/loopback"
	"github.com/umpire/umpire/matchmaking"
	"github.com/umpire/umpire/rating"
	"github.com/umpire/umpire/store"
)

const (
	teamSize   = 3 // which a party of two cannot fill without a stranger
	lobbySeats = 16
	tickRate   = 4 // nobody plays, so that the figures are the queue's and not a game's
)

var (
	started = game.NewProp[bool]("started")
	skill   = game.NewSave[rating.Rating]("skill")
)

var ranked = matchmaking.Queue{
	Name: "ranked", Room: "match", TeamSize: teamSize, BotsAfter: 30 * time.Second,
	Properties: []matchmaking.Property{{Name: "region", Values: []string{"eu", "us", "asia"}, RelaxAfter: 15 * time.Second}},
	Rating:     func(p *game.Player) *rating.Rating { return &rating.Rating{Mu: claimed(p), Sigma: 3} },
}

// claimed is the rating that a bot asks for. A game would never take a client's word.
func claimed(p *game.Player) float64 {
	mu, _ := strconv.ParseFloat(p.Options["mu"], 64)
	return mu
}

func seedRating(p *game.Player) {
	if !p.Reserved && !p.Bot { // they are no mover
		*ranked.Rating(p) = rating.Rating{Mu: claimed(p), Sigma: 3}
	}
}

// A report is a line that a node writes for the benchmark.
type report struct {
	Opened string `json:",omitempty"` // a room's id
	Start  *start `json:",omitempty"`
	Pass   *pass  `json:",omitempty"`
}

// A start is a match as its room began it.
type start struct {
	Room       string
	Node       int
	Teams      [2][]string // of people
	WrongSaves int         // people whose rating is not the one that their lobby gave them
}

type pass struct {
	Tickets int64
	Took    time.Duration
}

func (r report) write() {
	line, _ := json.Marshal(r) // plain data, which cannot fail
	fmt.Fprintln(os.Stderr, string(line))
}

// passLog reports the passes that a server logs, and passes on its errors.
type passLog struct{ slog.Handler }

func (passLog) Enabled(_ context.Context, level slog.Level) bool {
	return level == slog.LevelDebug || level >= slog.LevelError
}

func (l passLog) WithAttrs(attrs []slog.Attr) slog.Handler {
	return passLog{l.Handler.WithAttrs(attrs)}
}

func (l passLog) Handle(ctx context.Context, r slog.Record) error {
	if r.Level >= slog.LevelError {
		return l.Handler.Handle(ctx, r)
	}
	if r.Message == "the queue ran a pass" {
		var p pass
		r.Attrs(func(a slog.Attr) bool {
			switch a.Key {
			case "tickets":
				p.Tickets = a.Value.Int64()
			case "took":
				p.Took = a.Value.Duration()
			}
			return true
		})
		report{Pass: &p}.write()
	}
	return nil
}

// Serve runs the node that has a number, in a process that [Run] started.
// With no database, ratings are not saved.
func Serve(number int, database string) error {
	config := umpire.Config{
		Log: slog.New(passLog{slog.NewTextHandler(os.Stderr, nil)}), Limits: umpire.Limits{Rooms: MaxPlayers}, EmptyRoomTimeout: 5 * time.Second,
		Auth: func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
			return umpire.Identity{User: login.Token}, nil
		},
	}
	var saves []game.AnySave
	if database != "" {
		config.Store, saves, ranked.Rating = store.At(database), []game.AnySave{skill}, skill.Of
	}
	kind := func(name string, seats int, schema game.Schema, setup func(*game.Room)) game.Type {
		return game.Type{Name: name, MaxPlayers: seats, TickRate: tickRate, Schema: schema, Saves: saves, Setup: func(r *game.Room) {
			report{Opened: r.ID()}.write()
			r.OnJoin(seedRating)
			setup(r)
		}}
	}
	party := kind("party", teamSize, matchmaking.PartySchema, func(r *game.Room) { matchmaking.NewParty(r, ranked) })
	lobby := kind("lobby", lobbySeats, matchmaking.LobbySchema, func(r *game.Room) { matchmaking.NewLobby(r, ranked) })
	match := kind("match", 2*teamSize, game.Schema{started}, func(r *game.Room) { setUpMatch(r, number) })
	match.ServerMade = true
	return loopback.Serve(config, party, lobby, match)
}

func setUpMatch(r *game.Room, node int) {
	m := matchmaking.NewMatch(r, ranked)
	m.Bots(bot.Fill{})
	m.OnStart(func() {
		s := start{Room: r.ID(), Node: node}
		for _, p := range r.Players() {
			if !p.Bot {
				s.Teams[p.Team()-1] = append(s.Teams[p.Team()-1], p.User)
				if ranked.Rating(p).Mu != claimed(p) {
					s.WrongSaves++
				}
			}
		}
		report{Start: &s}.write()
		started.Set(r, true)
		r.After(2*time.Second, func() {
			m.Win(1)
			m.Close("Full time.")
		})
	})
}
