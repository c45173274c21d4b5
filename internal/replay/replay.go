package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/wire"
)

// ErrNoInputs is the error of a file that does not go back to its room's start.
var ErrNoInputs = errors.New("the file does not go back to its room's start, so it can be watched and not run again")

// Options are what a replay needs of whoever runs it.
type Options struct {
	Types map[string]*host.Type // the server's, or nil
	Log   *slog.Logger          // may be nil
	// OnPanic, unless nil, gets each panic of the game's code, while its stack is still there.
	OnPanic func(cause any)
}

// A Panic is one that failed the room in a replay.
type Panic struct {
	Tick         uint64
	Cause, Stack string
}

// A Note is something that the recording could not hold.
type Note struct {
	Tick uint64
	Text string
}

// A Replay runs a recorded room again. It touches no store, topic or network, and starts none of the game's slow work.
type Replay struct {
	Room host.Room
	// Panic is nil unless the room has panicked.
	Panic *Panic
	// Notes has the first few, each once.
	Notes []Note

	judge
	options Options
	config  host.Config
	kind    *host.Type
	outside outside

	blocks  []recording.Entry // that are yet to be read
	reader  wire.Reader
	next    record
	pending bool // next has been read and not taken
	opened  bool
	over    bool
	err     error
}

// Open makes a recording's room and runs its Setup.
func Open(file *recording.File, kind *host.Type, options Options) (*Replay, error) {
	if kind.Name != file.Type {
		return nil, fmt.Errorf("the recording is of a room of type %q, and not %q", file.Type, kind.Name)
	}
	if protocol, _, _ := strings.Cut(file.Build, "/"); protocol != fmt.Sprint(wire.Version) {
		return nil, fmt.Errorf("the recording's players spoke protocol %.8q and this build speaks %d, so it can be watched here, and run again only by the build that made it", protocol, wire.Version)
	}
	p := &Replay{judge: newJudge(file), options: options, kind: kind, blocks: file.Entries(recording.Inputs)}
	if err := p.readOpening(); err != nil {
		return nil, err
	}
	if file.Build != kind.Build() {
		p.note("the type's schema, constants or version are not those that were recorded, so what players sent may be misread")
	}
	p.runUntil(opOpen)
	if p.Room == nil && p.err == nil {
		p.err = fmt.Errorf("%w: its inputs do not open a room", recording.ErrDamaged)
	}
	return p, p.err
}

func (p *Replay) readOpening() error {
	entries := p.file.Entries(recording.Opening)
	if len(entries) == 0 {
		return ErrNoInputs
	}
	data, err := p.file.Read(entries[0])
	if err != nil {
		return err
	}
	var o opening
	if err := json.Unmarshal(data, &o); err != nil {
		return fmt.Errorf("%w: its opening: %w", recording.ErrDamaged, err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	p.config = host.Config{
		ID: o.ID, Invite: o.Invite, URL: o.URL, Name: string(o.Name), Params: o.Params.values(), Metadata: o.Metadata, Private: o.Private,
		Limits: o.Limits, Saves: host.RoomSaves{Own: o.Own.saves(), Game: o.Game.saves()},
		Types: p.options.Types, Log: p.options.Log, Context: ctx, Panicked: p.panicked, Survived: p.survived,
	}
	if p.config.Log == nil {
		p.config.Log = slog.New(slog.DiscardHandler)
	}
	p.outside.connect(&p.config, &p.watched, o.Ledger)
	p.config.Restore, err = p.restore(o.Restore)
	return err
}

// Tick returns the last tick that has run.
func (p *Replay) Tick() uint64 { return p.tick() }

// Step runs the next tick, and all that entered the room before it. It
// reports false if the recording has no more, or is damaged: see Err.
func (p *Replay) Step() bool { return p.runUntil(opStep) }

// Err returns what is wrong with the file, as far as it has been read.
func (p *Replay) Err() error { return p.err }

// runUntil takes turns up to the next of a kind, and the checks that follow that.
func (p *Replay) runUntil(last op) bool {
	reached := false
	for !p.over {
		r, more := p.peek()
		if !more {
			p.finish()
			break
		}
		if reached && r.op != opDigest && r.op != opCut {
			break
		}
		p.pending = false
		p.turn(r)
		reached = reached || r.op == last
	}
	return reached && p.err == nil
}

func (p *Replay) peek() (record, bool) {
	for !p.pending && p.err == nil {
		if p.reader.More() {
			p.next, p.pending = readRecord(&p.reader), true
			p.damaged(p.reader.Err())
			break
		}
		if len(p.blocks) == 0 {
			break
		}
		var data []byte
		data, p.err = p.file.Read(p.blocks[0])
		p.reader, p.blocks = wire.NewReader(data), p.blocks[1:]
	}
	return p.next, p.pending && p.err == nil
}

func (p *Replay) damaged(err error) {
	if err != nil && p.err == nil {
		p.err = fmt.Errorf("%w: its inputs after tick %d: %w", recording.ErrDamaged, p.tick(), err)
	}
}

// turn lays out what the room will be told when it asks, and then does what was done to it.
func (p *Replay) turn(r record) {
	act, err := p.prepare(r)
	p.damaged(err)
	p.outside.beginTurn()
	for told, more := p.peek(); more && told.op.withinTurn(); told, more = p.peek() {
		p.pending = false
		p.damaged(p.outside.lay(told))
	}
	if p.err != nil || act == nil {
		return
	}
	if p.Panic != nil && (r.op == opStep || r.op == opWake) { // the real room went on
		act = func() { p.Room.Close(host.ErrRoomFailed) }
		defer p.finish()
	}
	defer func() {
		if cause := recover(); cause != nil {
			p.panicked(cause)
		}
	}()
	act()
}

func (p *Replay) panicked(cause any) {
	if p.Panic == nil {
		p.Panic = &Panic{Tick: p.tick(), Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
	}
	p.survived("", cause)
}

func (p *Replay) survived(_ string, cause any) {
	if p.options.OnPanic != nil {
		p.options.OnPanic(cause)
	}
}

func (p *Replay) note(text string) {
	for _, n := range p.Notes {
		if n.Text == text {
			return
		}
	}
	if len(p.Notes) < maxNotes {
		p.Notes = append(p.Notes, Note{p.tick(), text})
	}
}

func (p *Replay) finish() {
	p.over = true
	if p.err == nil {
		p.judgePanic(p.Panic)
	}
}
