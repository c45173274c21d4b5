// Package paint is the rules of the example game: two teams have a timed round
// in which to cover more of the floor than the other.
//
// Start with schema.go, which is all that a page can see or ask for, and then
// setup below. Each of the other files is one script or one idea.
package paint

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/scripts"
)

// Settings are what a host may change.
type Settings struct {
	Fill          int // bots join until this many are playing
	WarmUp, Round time.Duration
}

// Defaults are four a side, and rounds of a minute and a half.
var Defaults = Settings{Fill: 8, WarmUp: 12 * time.Second, Round: 90 * time.Second}

const maxPlayers = 8

// New returns the game's room type.
func New(settings Settings) game.Type {
	return game.Type{
		Name: "paint", Schema: schema, MaxPlayers: maxPlayers, Sight: sight,
		Saves: []game.AnySave{career}, Leaderboards: []*game.Leaderboard{mostPainted},
		OneSeat:  game.GuestPerTab, // so that one browser's tabs can play each other
		Setup:    func(r *game.Room) { setup(r, settings) },
		Snapshot: game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { setup(r, settings).restore() }},
	}
}

// An arena is the state that one room's scripts share.
type arena struct {
	*game.Room
	settings Settings
	teams    scripts.Teams
	turf     *turf
	lives    map[ecs.Entity]*life // by player; none while splatted
	phaseEnd *game.Timer
	draining bool
}

// setup attaches the room's scripts, to a new room or to one that is being restored.
func setup(r *game.Room, settings Settings) *arena {
	a := &arena{Room: r, settings: settings, turf: newTurf(r), lives: map[ecs.Entity]*life{}}
	if !r.Restoring() {
		buildArena(r)
		r.SetMetadata("name", pick(r.Rand(), places))
	}
	r.Attach(r.Entity(),
		a.teams,
		bot.Fill{Players: min(settings.Fill, maxPlayers), Yield: a.teams.Yield, Setup: func(c *bot.Client) { Play(c, r.Rand()) }},
		game.ScriptFunc(a.runMatch),
		game.ScriptFunc(a.offerBarrel),
		game.ScriptFunc(a.keepCareers),
		game.ScriptFunc(chat),
		game.ScriptFunc(reportVerdicts),
	)
	r.OnJoin(a.welcome)
	return a
}

// restore gives the players and their bodies their scripts again. The room has all else from its snapshot.
func (a *arena) restore() {
	for _, p := range a.Players() {
		a.checkName(p)
		a.On(p.Entity()).Continue("respawn", func() { a.respawn(p) })
	}
	ecs.NewQuery[Painter](a.World()).Each(func(body ecs.Entity, _ *Painter) { a.animate(body) })
	a.weapon().Adopt(a.Room) // for paint whose painter was splatted while it flew
}

func (a *arena) welcome(p *game.Player) {
	ecs.Set(a.World(), p.Entity(), Record{})
	name.Set(p, cmp.Or(career.Of(p).Name, a.freshName(p)))
	a.Give(p.Entity(), p, components.MayWrite) // the Writable properties: their name, and watchHitboxes
	a.checkName(p)
	a.spawn(p)
}

// checkName cleans the name that a player writes, and saves it.
func (a *arena) checkName(p *game.Player) {
	a.Attach(p.Entity(), scripts.Text{Prop: name, Max: maxName})
	a.On(p.Entity()).AfterWrite(func(keys []string) {
		if slices.Contains(keys, "name") {
			career.Of(p).Name = name.Get(p)
		}
	})
}

func (a *arena) record(p *game.Player) *Record { return ecs.Get[Record](a.World(), p.Entity()) }

// freshName returns a name that nobody in the room has. It is drawn by the player's id, so it is nearly always the same.
func (a *arena) freshName(p *game.Player) string {
	taken := map[string]bool{}
	for _, other := range a.Players() {
		taken[name.Get(other)] = true
	}
	own := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(p.User))))
	for {
		fresh := fmt.Sprint(pick(own, moods), " ", pick(own, animals))
		if p.Bot {
			fresh = pick(a.Rand(), pigments) + " bot"
		}
		if !taken[fresh] {
			return fresh
		}
	}
}

func pick(r *rand.Rand, words []string) string { return words[r.IntN(len(words))] }

// Each list has more words than a room has players, so freshName always ends.
var (
	moods    = []string{"Brave", "Dizzy", "Jolly", "Lucky", "Messy", "Nimble", "Plucky", "Sly", "Swift", "Zesty"}
	animals  = []string{"Crab", "Fox", "Gecko", "Koala", "Lynx", "Moth", "Newt", "Otter", "Panda", "Yak"}
	pigments = []string{"Amber", "Chalk", "Coral", "Jade", "Lilac", "Mauve", "Ochre", "Olive", "Rust", "Sepia", "Teal", "Umber"}
	places   = []string{"Attic", "Boatyard", "Depot", "Gallery", "Hangar", "Loft", "Pier", "Rooftop", "Studio", "Workshop"}
)
