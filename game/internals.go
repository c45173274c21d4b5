package game

import (
	"encoding/json"
	"maps"
	"net/netip"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/boards"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// Internals is how Umpire's own packages run a game. A game cannot call it.
func Internals(host.Door) interface {
	// Compile checks a type. Its error names the wrong setting.
	Compile(Type) (*host.Type, error)
	// Controls returns what drives a room from outside.
	Controls(*Room) host.Room
	// RoomOf is the reverse of Controls.
	RoomOf(host.Room) *Room
	// Describe returns an entry's name and types.
	Describe(Entry) wire.Message
	// Save describes a save.
	Save(AnySave) host.Save
	// Values encodes parameters.
	Values([]Value) (host.Values, error)
	// Order has a server place an order, and returns what an author is given of the outcome.
	Order(Destination, []Reservation, func(host.Order) (host.Booked, error)) (RoomInfo, error)
	// Standing returns how far a player is in play.
	Standing(*Player) core.Standing
	// Board returns what a leaderboard was declared as.
	Board(*Leaderboard) boards.Spec
	// Standings converts an answer about a leaderboard.
	Standings([]boards.Entry, error) ([]Standing, error)
	// MaxPlayers returns that of a room's type.
	MaxPlayers(*Room) int
	// Types returns those of a room's server, or nil if it has none.
	Types(*Room) map[string]*host.Type
	// Metadata returns a copy of all of a room's labels.
	Metadata(*Room) map[string]string
	// TakePlan says that a room which a queue made is set up as its match.
	TakePlan(*Room)
	// SetAwaiting sets a room's host.Status.Awaiting.
	SetAwaiting(*Room, bool)
	// Schedule returns a room's systems, for a benchmark to time.
	Schedule(*Room) *ecs.Schedule
	// Origin returns the Address and Guest of an applicant's host.Join. They are zero in the OnAdmit of a move.
	Origin(*Applicant) (address netip.Addr, guest bool)
	// Later is Room.Post for the room's own goroutine. A replay can repeat it.
	Later(r *Room, f func())
	// Reseat gives a link to the seat of a restored bot, or with no key to the first that has none, and returns its key and player.
	Reseat(r *Room, key string, conn host.Conn) (string, ecs.Entity, bool)
	// Rehearse has a room drop its links and all else that no restore keeps, given its own snapshot. The game's state stays as it is.
	Rehearse(r *Room, own *host.Restore, why *host.CloseError) error
	// Outcome is a snapshot without what may rightly differ between a restored room and a rehearsed one.
	Outcome(*Room) ([]byte, error)
	// Wiring lists what a room's scripts have set up.
	Wiring(*Room) []host.Wire
	// Ask puts a question to a room's server, and has then called with the answer before a later tick.
	Ask(r *Room, method string, question any, then func(answer []byte, err error))
} {
	return internals{}
}

type internals struct{}

func (internals) Compile(t Type) (*host.Type, error) { return t.compile() }
func (internals) Controls(r *Room) host.Room         { return controls{r} }
func (internals) RoomOf(r host.Room) *Room           { return r.(controls).Room }
func (internals) Describe(e Entry) wire.Message      { return e.declared().message }
func (internals) Standing(p *Player) core.Standing   { return p.room.core.Standing(p.core) }
func (internals) Save(s AnySave) host.Save           { return s.saved().Save }

func (internals) Board(b *Leaderboard) boards.Spec { return b.spec }

func (internals) Standings(entries []boards.Entry, err error) ([]Standing, error) {
	return standings(entries, err)
}

func (internals) MaxPlayers(r *Room) int                 { return r.kind.MaxPlayers }
func (internals) Types(r *Room) map[string]*host.Type    { return r.host.Types }
func (internals) Metadata(r *Room) map[string]string     { return maps.Clone(r.status.Metadata) }
func (internals) TakePlan(r *Room)                       { r.unplanned = false }
func (internals) Origin(a *Applicant) (netip.Addr, bool) { return a.address, a.guest }

func (internals) Later(r *Room, f func()) { r.host.Later(f) }

func (internals) SetAwaiting(r *Room, awaiting bool) {
	if r.status.Awaiting != awaiting {
		r.status.Awaiting = awaiting
		r.status.Version++
	}
}

func (internals) Ask(r *Room, method string, question any, then func([]byte, error)) {
	ask(r, exchange.Method[any, json.RawMessage](method), question, func(answer json.RawMessage, err error) { then(answer, err) })
}

func (internals) Schedule(r *Room) *ecs.Schedule { return &r.systems }
