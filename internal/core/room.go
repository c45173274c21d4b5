// Package core is the state of a room that package game fills and the built-in systems act on.
package core

import (
	"log/slog"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
)

// Settings are a room type's, with the defaults filled in.
type Settings struct {
	Seat           seat.Config
	ReconnectGrace time.Duration
	Prompt         bool          // see host.Type
	Extrapolate    time.Duration // the limit of an entity that has none of its own
	Flat           collision.Flat
	Frame          upright.Frame // of Flat
	Sight          Sight
	Replica        replica.Config
	Slots          []Binding // by slot index; zero for the built-in slots
}

// A Binding ties a slot to its Go type.
type Binding struct {
	// Type is a property's.
	Type reflect.Type
	// Scan returns a function that describes a component's values to the encoder.
	Scan func(r *Room, slot int) func()
	// Get returns one entity's component, or the zero Value.
	Get func(*ecs.World, ecs.Entity) reflect.Value
}

// A Room is one match's state.
type Room struct {
	*Settings
	*Geometry
	Limits host.Limits
	Log    *slog.Logger
	Game   Game

	World   *ecs.World
	Entity  ecs.Entity // the room's own
	Tick    uint64     // 0 until the first step
	Encoder *replica.Encoder
	Early   Early

	Players   []*Player // in order of joining
	Joins     []host.Join
	Handlers  *Table[Handlers]
	Teleports *Table[uint32] // how often each entity has teleported
	Motions   *Table[Motion]
	Gifts     *Table[ecs.Entity] // the player who got each entity through another's call
	History   *History
	Drivers   Drivers
	Fog       Fog
	Reveals   *Table[[]Reveal] // kept after a despawn, for the entity's end
	Paths     Paths            // nil unless the room has volumes
	Sets      []Set            // in the order that the game first used them
	Members   *Table[Member]

	// Leaver is the player who left last, as others knew them. Their own entity outlasts them by a moment.
	Leaver struct {
		Entity ecs.Entity
		Status wire.PlayerSlot
	}
	// Ending, once set, is why the room closes after the next sync.
	Ending *host.CloseError

	// Survey shows the encoder the world as a sync would, and sends nothing.
	Survey func()

	Ties *rand.Rand // shuffles the order in which players act
	// Stances says that the schema shows clients a components.Stance.
	Stances bool

	avatars    avatars
	strays     strays
	watching   watching
	tree       tree
	staying    *Table[struct{}] // entities that were marked to stay, while they have no Owner to say so
	tenures    *Table[[]tenure]
	players    []*Player // by entity index
	transforms ecs.Map[components.Transform]
	owners     ecs.Map[components.Owner]
	teams      ecs.Map[components.Team]
	unfollowed ecs.Map[components.NoFollow]
	groups     ecs.Map[components.Groups]
	inert      ecs.Map[Inert]
	hidden     ecs.Map[components.Hidden]
}

// Game is how the built-in systems reach the author's hooks.
type Game interface {
	// Admit returns why a join is refused, or nil.
	Admit(host.Join) *host.CloseError
	Welcome(p *Player, j host.Join) []byte
	Joined(p *Player, j host.Join)
	Dropped(*Player)
	Resumed(*Player)
	StallChanged(*Player)
	// Leaving runs while the player's entities still exist.
	Leaving(*Player)
	Refused(Refusal)
	// Dismiss finishes seats, and fixes what their last sync shows.
	Dismiss(*host.CloseError, ...*Player)

	// Affords reports whether a player is within the limits that the hooks of an act add to. If not, it refuses the act.
	Affords(p *Player, act Act, e ecs.Entity) bool
	// BeginAct and EndAct are for Room.ActFor.
	BeginAct(*Player, Act)
	EndAct()
}

// An Act is something other than a call by which a client makes the game's code run.
type Act int

// The acts.
const (
	ActMove Act = iota
	ActInput
	ActWrite
	ActDestroy
	ActLink // dropping or resuming
	Acts    // how many there are
)

// ActFor runs the game's code on a player's account. Acts do not nest.
func (r *Room) ActFor(p *Player, act Act, run func()) {
	r.Game.BeginAct(p, act)
	defer r.Game.EndAct()
	run()
}

// NewRoom returns an empty room.
func NewRoom(settings *Settings, limits host.Limits, log *slog.Logger, game Game) *Room {
	r, w := new(Room), ecs.NewWorld()
	r.begin(settings, limits, log, game, w, w.Spawn(ecs.With(components.Properties{})))
	return r
}

func (r *Room) begin(settings *Settings, limits host.Limits, log *slog.Logger, game Game, w *ecs.World, own ecs.Entity) {
	*r = Room{
		Settings: settings, Geometry: newGeometry(w, settings.Flat), Limits: limits, Log: log, Game: game,
		World: w, Entity: own, Encoder: replica.NewEncoder(settings.Replica),
		Early: newEarly(w), Handlers: NewTable[Handlers](w), Motions: NewTable[Motion](w), Gifts: NewTable[ecs.Entity](w),
		Teleports: &Table[uint32]{}, // a count stays until its index is used again, since a last portrait needs it
		tenures:   NewTable[[]tenure](w), staying: NewTable[struct{}](w), Members: NewTable[Member](w),

		transforms: ecs.NewMap[components.Transform](w), owners: ecs.NewMap[components.Owner](w), teams: ecs.NewMap[components.Team](w),
		unfollowed: ecs.NewMap[components.NoFollow](w), groups: ecs.NewMap[components.Groups](w), inert: ecs.NewMap[Inert](w),
		hidden: ecs.NewMap[components.Hidden](w), Reveals: &Table[[]Reveal]{},
		avatars: avatars{owned: ecs.NewQuery[components.Owner](w), gains: NewTable[gain](w)},
		strays:  strays{jumps: 1, eyes: &Table[struct{}]{}}, // a mark stays until its index is used again
	}
}

// Schema returns the room's wire contract.
func (r *Room) Schema() *wire.Schema { return r.Replica.Schema }

// Now returns the server time of the current tick.
func (r *Room) Now() time.Duration { return r.Seat.Time(r.Tick) }

// FramesUntilSync is 0 on a sync frame.
func (r *Room) FramesUntilSync() int {
	return (r.Seat.FramesPerSync - int(r.Tick%uint64(r.Seat.FramesPerSync))) % r.Seat.FramesPerSync
}

// OnSync wraps a system so that it runs on sync frames only.
func (r *Room) OnSync(run func()) func() {
	return func() {
		if r.FramesUntilSync() == 0 {
			run()
		}
	}
}

// Transform returns an entity's transform, or nil.
func (r *Room) Transform(e ecs.Entity) *components.Transform { return r.transforms.Get(e) }

// Owner returns the player who owns an entity and what they may write, or nil.
func (r *Room) Owner(e ecs.Entity) (*Player, components.Permission) {
	if owner := r.owners.Get(e); owner != nil {
		if p := r.Player(owner.Player); p != nil {
			return p, p.Allowed(owner.May)
		}
	}
	return nil, 0
}

// Controller is Owner, but nil for a spectator who only watches.
func (r *Room) Controller(e ecs.Entity) (*Player, components.Permission) {
	if p, may := r.Owner(e); p != nil && p.Plays(may) {
		return p, may
	}
	return nil, 0
}

// Team returns an entity's own team, or else its owner's.
func (r *Room) Team(e ecs.Entity) components.Team {
	team := r.teams.Get(e)
	if team == nil {
		if owner := r.owners.Get(e); owner != nil {
			team = r.teams.Get(owner.Player)
		}
	}
	if team == nil {
		return 0
	}
	return *team
}

// TeleportCount returns how often an entity has teleported.
func (r *Room) TeleportCount(e ecs.Entity) uint32 {
	if count := r.Teleports.Get(e); count != nil {
		return *count
	}
	return 0
}

// ScanComponent is the Binding.Scan of a component.
func ScanComponent[T any](r *Room, slot int) func() {
	query := ecs.NewQuery[T](r.World)
	describe := func(e ecs.Entity, value *T) { r.Encoder.Set(r.Encoder.Record(e), slot, reflect.ValueOf(value).Elem()) }
	return func() { query.Each(describe) }
}

// GetComponent is the Binding.Get of a component.
func GetComponent[T any](w *ecs.World, e ecs.Entity) reflect.Value {
	return reflect.ValueOf(ecs.Get[T](w, e)).Elem()
}
