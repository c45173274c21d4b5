package replay_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/replay"
)

type change = func(r *game.Room, body *game.Scope)

func at(tick uint64, do change) game.Type {
	return yard(func(r *game.Room, body *game.Scope) {
		if r.Tick() == tick {
			do(r, body)
		}
	})
}

func report(t *testing.T, path string, kind game.Type, wantSame bool, want ...string) {
	t.Helper()
	var out strings.Builder
	same, err := replay.Command(&out, path, compile(t, kind))
	if err != nil || same != wantSame || slices.ContainsFunc(want, func(text string) bool { return !strings.Contains(out.String(), text) }) {
		t.Errorf("same: %v, error: %v, and the report should have %q:\n%s", same, err, want, &out)
	}
}

func TestTheFirstDifferenceIsNamed(t *testing.T) {
	path, body := record(t, yard(nil))
	report(t, path, yard(nil), true, "SAME")
	for _, c := range []struct {
		tick   uint64
		entity ecs.Entity
		field  string
		detail string
		do     change
	}{
		{101, body, "score", "it shows at tick 102", func(_ *game.Room, b *game.Scope) { score.Set(b, -5) }},
		{102, body, "score", "replayed -5", func(_ *game.Room, b *game.Scope) { score.Set(b, -5) }},
		{133, body, "temper.Patience", "", func(r *game.Room, b *game.Scope) { ecs.Get[temper](r.World(), b.Entity()).Patience = 1e-9 }},
		{133, body, "temper.Anger", "only the recording", func(r *game.Room, b *game.Scope) { ecs.Remove[temper](r.World(), b.Entity()) }},
		{150, body, "event ping", "recorded nothing, replayed 7", func(_ *game.Room, b *game.Scope) { ping.Send(b, 7) }},
		{77, ecs.Entity{}, "Rand", "random numbers", func(r *game.Room, _ *game.Scope) { r.Rand().Int() }},
		{91, ecs.FromBits(body.Bits() + 3), "Transform.Position", "only the replay", func(r *game.Room, _ *game.Scope) { r.Spawn(ecs.With(components.At(0, 0, 0))) }},
		{95, ecs.FromBits(body.Bits() - 1), "refusal", "sulking", func(r *game.Room, b *game.Scope) { r.Refuse(game.Refusal{Player: b.Owner(), Rule: "sulking"}) }},
		{99, ecs.Entity{}, "panic", "the recorded one did not", func(*game.Room, *game.Scope) { panic("new") }},
	} {
		d := rerun(t, path, at(c.tick, c.do)).Difference
		if d == nil || d.Tick != c.tick || d.Entity != c.entity || d.Field != c.field || !strings.Contains(d.Detail, c.detail) {
			t.Errorf("want tick %d, entity %v, field %s and %q; got %v", c.tick, c.entity, c.field, c.detail, d)
		}
	}
}

func TestChangedCodeIsToldFromCodeThatIsNotDeterministic(t *testing.T) {
	shared := 0
	counting := at(100, func(_ *game.Room, b *game.Scope) {
		shared++
		score.Set(b, shared)
	})
	path, body := record(t, counting)
	report(t, path, counting, false, fmt.Sprintf("tick 100, entity %v, field score", body), "recorded 1, replayed 2", "not deterministic")
	report(t, path, yard(nil), false, "tick 100", "the code has changed")
}

func TestASlotThatWasOnlyAddedIsNoDifference(t *testing.T) {
	path, _ := record(t, yard(nil))
	later := yard(nil)
	later.Schema = append(slices.Clone(later.Schema), game.NewProp[int]("unused"))
	report(t, path, later, true, "schema, constants or version")
}

func TestARecordedPanicIsReproduced(t *testing.T) {
	faulty := at(130, func(_ *game.Room, b *game.Scope) { panic(fmt.Sprint("the score is ", score.Get(b))) })
	path, _ := record(t, faulty)
	report(t, path, faulty, true, "panicked at tick 130: the score is", "replay_test.go", "SAME")
	report(t, path, yard(nil), false, "tick 130, field panic", "the fault is mended")

	match := gametest.OpenRecording(t, faulty, path)
	match.StepTo(129)
	want := fmt.Sprint("the score is ", score.Get(match.Game.On(ecs.FromBits(match.Player("ann").Entity().Bits()+1))))
	func() {
		defer func() {
			if cause := recover(); cause != want {
				t.Errorf("the test got the panic %v, want %s", cause, want)
			}
		}()
		match.Step()
	}()
	gametest.OpenRecording(t, yard(nil), path).Finish() // once it is mended
}

func TestADisputedKickBecomesATest(t *testing.T) {
	kicking := func(limit float64) game.Type {
		return yard(func(r *game.Room, _ *game.Scope) {
			for _, p := range r.Players() {
				if p.Suspicion() > limit {
					p.Kick("too fast")
				}
			}
		})
	}
	path, _ := record(t, kicking(0.5))
	match := gametest.OpenRecording(t, kicking(0.5), path)
	for len(match.Refusals) == 0 && match.Step() {
	}
	tick := match.Game.Tick()
	match.Finish()
	if len(match.Refusals) == 0 || match.Refusals[0].Player.User != "bob" || match.Player("bob") != nil || match.Difference() != nil {
		t.Fatalf("the refusals are %v, and the difference %v", match.Refusals, match.Difference())
	}
	lenient := gametest.OpenRecording(t, kicking(1000), path)
	lenient.StepTo(tick + 10)
	bob := lenient.Player("bob")
	lenient.Finish()
	if bob == nil || lenient.Difference() == nil {
		t.Errorf("under a laxer rule bob is %v, and the difference %v", bob, lenient.Difference())
	}
}

func TestAFunctionThatCannotBeReplayedIsNamed(t *testing.T) {
	worked := 0
	going := func(then func(*game.Scope) func()) game.Type {
		return at(100, func(r *game.Room, b *game.Scope) {
			r.Go(func(context.Context) func() {
				worked++
				return then(b)
			})
		})
	}
	for want, kind := range map[string]game.Type{
		"Room.Go went on with": going(func(b *game.Scope) func() { return func() { score.Set(b, -1) } }),
		"Room.Post ran":        at(100, func(r *game.Room, b *game.Scope) { r.Post(func() { score.Set(b, -1) }) }),
	} {
		path, _ := record(t, kind)
		report(t, path, kind, false, "After tick 100: "+want, "(replay_test.go:", "game.Task", "tick 101")
	}
	forgetting := going(func(*game.Scope) func() { return nil })
	path, _ := record(t, forgetting)
	if p := rerun(t, path, forgetting); p.Difference != nil || len(p.Notes) > 0 || worked != 2 {
		t.Errorf("work with no result: %v, %v, and work ran %d times", p.Difference, p.Notes, worked)
	}
}

func TestAFileThatWasCutShortReplaysToItsLastWholeSecond(t *testing.T) {
	path, _ := record(t, yard(nil))
	inputs := open(t, path).Entries(recording.Inputs)
	info, _ := os.Stat(path)
	if err := os.Truncate(path, info.Size()-1); err != nil {
		t.Fatal(err)
	}
	report(t, path, yard(nil), true, "cut short", fmt.Sprintf("SAME: ticks up to %d,", inputs[len(inputs)-2].Last))
}

func TestAFileThatCannotBeReplayedSaysWhy(t *testing.T) {
	path, _ := record(t, yard(nil))
	file := open(t, path)
	for want, edit := range map[string]func(*recording.Header, *[]recording.Block){
		`of type "shop", and this game has ["yard"]`: func(h *recording.Header, _ *[]recording.Block) { h.Type = "shop" },
		`spoke protocol "1"`:                         func(h *recording.Header, _ *[]recording.Block) { h.Build = "1/a/" },
		"can be watched and not run again":           func(_ *recording.Header, b *[]recording.Block) { *b = (*b)[1:] },
		"damaged: its opening":                       func(_ *recording.Header, b *[]recording.Block) { (*b)[0].Data = []byte("[") },
		"damaged: its inputs after tick 60":          func(_ *recording.Header, b *[]recording.Block) { (*b)[3].Data = []byte{200, 0, 0} },
	} {
		header, blocks := file.Header, blocksOf(t, file)
		edit(&header, &blocks)
		edited, err := recording.OpenBytes(recording.AppendSecond(recording.AppendHeader(nil, header), blocks...))
		if err == nil {
			_, err = replay.Run(edited, compile(t, yard(nil)))
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// A new way into a room has to be logged in intercept.go and repeated in turns.go, or else have no bearing on play.
func TestAllThatCanEnterARoomIsAccountedFor(t *testing.T) {
	for kind, known := range map[reflect.Type]string{
		reflect.TypeFor[host.Room](): "Join Kick Reserve Unreserve Send Step Stir Wake Skip Late Saved Mail Notify Drain Close " +
			"Pause Unpause Snapshot Abandon Busy Status Inspect StopInspecting Roster",
		reflect.TypeFor[host.Config](): "ID Invite Name Params Seed Metadata Private URL Types Limits Log Context Post Later Mail Go Ask Topics Ledger Saves " +
			"Restore Panicked Survived Time Refused Observer Recorder",
		reflect.TypeFor[host.Join](): "Conn Watcher Key Resuming Progress User FormerUsers Guest Address Claims Options Spectator Bot Opener Matched Pace Saves Data From " +
			"Resume GuestKey Secret",
		reflect.TypeFor[host.Conn](): "Receive Unsent Closed Send SendPart Close",
	} {
		var names []string
		for method := range kind.Methods() {
			names = append(names, method.Name)
		}
		if kind.Kind() == reflect.Struct {
			names = nil
			for field := range kind.Fields() {
				names = append(names, field.Name)
			}
		}
		for _, name := range names {
			if !slices.Contains(strings.Fields(known), name) {
				t.Errorf("%v has gained %s: does a recording need it?", kind, name)
			}
		}
	}
}

func FuzzReplay(f *testing.F) {
	path, _ := record(f, yard(nil))
	file, types := open(f, path), compile(f, yard(nil))
	blocks := blocksOf(f, file)
	f.Add(blocks[0].Data, slices.Concat(blocks[1].Data, blocks[2].Data))
	f.Fuzz(func(t *testing.T, opening, inputs []byte) {
		edited := slices.DeleteFunc(slices.Clone(blocks), func(b recording.Block) bool { return b.Kind <= recording.Inputs })
		edited = append(edited, recording.Block{Kind: recording.Opening, Data: opening}, recording.Block{Kind: recording.Inputs, Data: inputs})
		bad, err := recording.OpenBytes(recording.AppendSecond(recording.AppendHeader(nil, file.Header), edited...))
		if err == nil {
			_, err = replay.Run(bad, types)
		}
		if err != nil && !errors.Is(err, recording.ErrDamaged) {
			t.Fatalf("an error of no kind: %v", err)
		}
	})
}
