package paint

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

const orange, blue components.Team = 1, 2

// Everything that crosses the wire, besides transforms, owners, teams and solids.
// ../web/gen/paint.d.ts has the same for the page. Times are seconds on the room's clock.
var (
	// On the room.
	match     = game.Replicate[Match]("match")
	say       = game.NewRPC[Say]("say")
	said      = game.NewEvent[Said]("said")
	splatNews = game.NewEvent[Splat]("splat")
	verdict   = game.NewEvent[Verdict]("verdict", game.Fleeting)
	rewound   = game.NewEvent[Rewound]("rewound", game.Fleeting)
	leaders   = game.NewRequest[struct{}, Leaders]("leaders")

	lastRound = game.NewProp[string]("lastRound") // the id of its replay

	// On each player.
	name          = game.NewProp[string]("name", game.Writable)
	record        = game.Replicate[Record]("record")
	watchHitboxes = game.NewProp[bool]("watchHitboxes", game.Writable, game.OwnerOnly)
	watching      = game.NewProp[ecs.Entity]("watching", game.OwnerOnly) // the body that they see from while splatted
	suspicion     = game.NewProp[uint32]("suspicion", game.OwnerOnly)

	// On things in the arena.
	kind    = game.NewProp[string]("kind") // what to draw
	tile    = game.Replicate[Tile]("tile")
	painter = game.Replicate[Painter]("painter")
	ink     = game.NewProp[float32]("ink", game.OwnerOnly)
	fire    = game.NewTrigger("fire")
	hitNews = game.NewEvent[Hit]("hit")

	schema = game.Schema{
		match, say, said, splatNews, verdict, rewound, leaders, lastRound,
		name, record, watchHitboxes, watching, suspicion,
		kind, tile, painter, ink, fire, hitNews, shared, phases,
	}
)

// What `umpire gen` builds into the page.
var (
	shared = game.Constants{
		"WIDTH": width, "DEPTH": depth, "BASE_RADIUS": baseRadius, "PLATFORM_HEIGHT": platformHeight,
		"CELLS_PER_METRE": cellsPerMetre, "TILE_SIDE": tileSide, "COLUMNS": columns, "ROWS": rows,
		"FULL_HEALTH": fullHealth, "FULL_INK": fullInk, "RUN_SPEED": runSpeed, "REACH": reach,
		"MAX_NAME": maxName, "MAX_LINE": maxLine, "RESULTS_TIME": resultsTime.Seconds(),
	}
	phases = game.Enum[Phase]{"WarmUp": WarmUp, "Countdown": Countdown, "Round": Round, "Results": Results}
)

// A Phase is a part of the match.
type Phase string

// A room warms up once, and then repeats the other three.
const (
	WarmUp    Phase = "warmup"
	Countdown Phase = "countdown"
	Round     Phase = "round"
	Results   Phase = "results"
)

// Match is the state of play. Its arrays hold orange's figure, then blue's.
type Match struct {
	Phase  Phase
	Round  uint16
	EndsAt float64
	Turf   [2]uint16 // tenths of a percent
	Wins   [2]uint16

	Began time.Duration `umpire:"-"` // the round, with its countdown
}

// A Record is what a player has done in this round.
type Record struct {
	Splats, Splatted uint16
	Cells            uint32 // painted
	RespawnAt        float64
}

// A Career is what a visitor has done in all their rounds. It is saved.
type Career struct {
	Name         string // empty until they choose one
	Rounds, Wins int
	Splats       int
	Cells        int // painted
}

// Leaders are those who have painted the most cells, and the career of the player who asked.
type Leaders struct {
	Standings []game.Standing
	Career    Career
}

// A Tile is the paint on 8 by 8 cells of the floor, one bit for each, row by row.
type Tile struct {
	Index        uint8
	Orange, Blue uint64
}

// A Painter is a player's body, for one life.
type Painter struct {
	Health   uint8
	Speed    float64 // m/s; the most that the server allows just now
	Shielded bool    // by their base
	Charged  bool    // by the barrel
	Stalled  bool    // their link is silent or lost
}

// Say is a line of chat, as typed.
type Say struct{ Text string }

// Said is a line of chat, as shown.
type Said struct {
	Player ecs.Entity
	Text   string
}

// A Hit is a shot from one player that hurt another.
type Hit struct {
	By, Victim ecs.Entity
	At         r3.Vec
	Splatted   bool
}

// A Splat is a line of the feed. Everyone gets it, so it names players, and no body or place.
type Splat struct{ By, Victim ecs.Entity }

// A Verdict tells a player of their latest refusal under one rule, and how many there have been since the last.
type Verdict struct {
	Rule             string
	Claimed, Allowed float32
	Excused          bool
	Count            uint32
}

// Rewound is where the server put a shooter's opponents to judge a shot, and how long ago that was.
type Rewound struct {
	Feet    []r3.Vec
	Seconds float32
}
