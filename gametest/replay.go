package gametest

import (
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
)

// WithRecording records the room, for [Room.SaveRecording].
func WithRecording() Option { return func(s *settings) { s.recorded = true } }

func (r *Room) recorder(recorded bool) func(recording.Header, *slog.Logger) recording.Sink {
	if !recorded {
		return nil
	}
	return func(h recording.Header, _ *slog.Logger) recording.Sink {
		r.tape = replay.NewMemory(h)
		return r.tape
	}
}

// SaveRecording writes all that the room has played so far to a file, as a server would. The room needs [WithRecording].
//
// What the test itself did through Game is not in it, so a replay of that differs.
func (r *Room) SaveRecording(path string) {
	r.t.Helper()
	if r.tape == nil {
		r.t.Fatalf("the room is not recorded: open it with gametest.WithRecording()")
	}
	if why := r.runner.Ending(); why != nil { // a panic has passed to the test
		r.runner.Close(why)
	} else {
		r.runner.Flush()
	}
	if err := os.WriteFile(path, r.tape.Bytes(), 0o600); err != nil {
		r.t.Fatalf("%v", err)
	}
}

// A Replay is a recorded room that runs again, through the game's code as it is now. It has no clients.
// It touches no store, topic or network, and starts no slow work.
type Replay struct {
	// Game is the room, to inspect between steps.
	Game *game.Room
	// Refusals lists all that the room has refused. A test may clear it.
	Refusals []game.Refusal

	t      TB
	replay *replay.Replay
}

// OpenRecording makes the room of a recording's file, and runs its Setup. Of the options, only [WithLog] applies.
// A panic in the game's code passes to the test. Outside a test t may be nil, and then a failure panics.
//
// The replay goes on even if it differs from the recording, as it will once a fault is mended. [Replay.Difference] tells.
func OpenRecording(t TB, kind game.Type, path string, options ...Option) *Replay {
	if t == nil {
		t = standalone{}
	}
	t.Helper()
	var chosen settings
	for _, option := range options {
		option(&chosen)
	}
	r := &Replay{t: t}
	compiled, err := games.Compile(kind)
	if err != nil {
		t.Fatalf("%v", err)
	}
	file, err := recording.OpenFile(path)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { file.Close() })
	r.replay, err = replay.Open(file, compiled, replay.Options{Log: chosen.log, OnPanic: func(cause any) { panic(cause) }})
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	r.Game = games.RoomOf(r.replay.Room)
	r.Game.OnRefusal(func(refusal game.Refusal) { r.Refusals = append(r.Refusals, refusal) })
	return r
}

// Step runs the next tick. It reports false, having run whatever closed the room, if the recording has no more.
func (r *Replay) Step() bool {
	r.t.Helper()
	more := r.replay.Step()
	if err := r.replay.Err(); err != nil {
		r.t.Fatalf("%v", err)
	}
	return more
}

// StepTo steps to the end of a tick. It fails the test if that is past, or if the recording ends before it.
func (r *Replay) StepTo(tick uint64) {
	r.t.Helper()
	if r.Game.Tick() > tick {
		r.t.Fatalf("the replay is at tick %d, and cannot go back to %d: open it again", r.Game.Tick(), tick)
	}
	r.stepTo(tick)
	if r.Game.Tick() < tick {
		r.t.Fatalf("the replay ends at tick %d, before %d", r.Game.Tick(), tick)
	}
}

func (r *Replay) stepTo(tick uint64) {
	r.t.Helper()
	for more := true; more && r.Game.Tick() < tick; {
		more = r.Step()
	}
}

// Finish steps to the end of the recording.
func (r *Replay) Finish() {
	r.t.Helper()
	r.stepTo(math.MaxUint64)
}

// Player returns the player who has a seat as a user, or nil.
func (r *Replay) Player(user string) *game.Player {
	for _, p := range r.Game.Players() {
		if p.User == user {
			return p
		}
	}
	return nil
}

// Difference returns nil if the replay has been the recorded match so far. Otherwise
// it names the first tick, entity and field that differ, and whatever the recording could not hold.
func (r *Replay) Difference() error {
	if r.replay.Difference == nil {
		return nil
	}
	var notes strings.Builder
	for _, n := range r.replay.Notes {
		fmt.Fprintf(&notes, "\n  after tick %d: %s", n.Tick, n.Text)
	}
	return fmt.Errorf("%w%s", r.replay.Difference, &notes)
}
