package game_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/systems"
	"github.com/umpire/umpire/validate"
)

type diary []string

func (d *diary) note(text string) func() { return func() { *d = append(*d, text) } }

func (d *diary) script(name string, order int) game.Script {
	return game.ScriptFunc(func(s *game.Scope) {
		d.note("attach " + name)()
		s.OnStart(d.note("start " + name))
		s.OnUpdate(order, d.note("update "+name))
		s.OnDetach(d.note("detach " + name))
	})
}

func TestScriptsStartTogetherAndUpdateInOrder(t *testing.T) {
	var d diary
	var first *game.Scope
	room := gametest.Open(t, game.Type{Name: "scripts", Setup: func(r *game.Room) {
		first = r.Attach(r.Spawn(), d.script("a", 2), d.script("b", 1))
		r.Attach(r.Entity(), d.script("c", 1))
	}})
	room.Step()
	room.Game.Despawn(first.Entity())
	room.Step()
	expectList(t, "the steps", d, "attach a", "attach b", "attach c", "start a", "start b", "start c",
		"update b", "update c", "update a", "detach b", "detach a", "update c")
}

func TestWhatAScriptRegistersEndsWithIt(t *testing.T) {
	d := openDuel(t, calls, gametest.Link{})
	fail := func() { t.Error("a detached script ran") }
	d.Game.Attach(d.entity, game.ScriptFunc(func(s *game.Scope) {
		s.OnStart(fail)
		s.OnUpdate(0, fail)
		s.After(0, fail)
		s.Every(time.Millisecond, fail)
		s.OnJoin(func(*game.Player) { fail() })
		s.AddSystem("own", systems.Gameplay, func(*game.Room) { fail() })
		s.ValidateMove(func(*validate.Move) validate.Result { return validate.Fail })
		s.ValidateProperty(func(*validate.Property) validate.Result { return validate.Fail })
		poke.Handle(s, func(*game.Call, struct{}) error { return nil })
	})).Detach()
	d.Join()
	d.mine().Control().Position.X = 1
	bot.Set(d.mine(), heat, 1)
	bot.Send(d.mine(), poke, struct{}{})
	d.settle()
	expectRules(t, d.Room, "no-handler")
}

func TestAScriptMayDetachOthersWhileUpdating(t *testing.T) {
	var d diary
	room := gametest.Open(t, game.Type{Name: "scripts"})
	r := room.Game
	victim := r.Attach(r.Spawn(), d.script("victim", 1))
	r.OnUpdate(0, func() {
		if !victim.Detached() {
			r.Despawn(victim.Entity())
			r.Attach(r.Spawn(), d.script("heir", 2))
		}
	})
	room.Step()
	room.Step()
	expectList(t, "the steps", d, "attach victim", "start victim", "detach victim", "attach heir", "start heir", "update heir")
}

func TestTimersFireOnTheRightTicks(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "timers"})
	r := room.Game
	var once, often []uint64
	room.Step()
	r.After(100*time.Millisecond, func() { once = append(once, r.Tick()) })
	r.After(0, func() { r.After(0, func() { once = append(once, r.Tick()) }) })
	r.After(time.Millisecond, func() { t.Error("a stopped timer fired") }).Stop()
	r.Every(25*time.Millisecond, func() { often = append(often, r.Tick()) })
	room.Run(10 * time.Second)
	expectList(t, "the single timers' ticks", once, 3, 7)
	expectList(t, "the first repeats", often[:4], 3, 4, 6, 7)
	expectEqual(t, "the repeats in 10 s", len(often), 400)
}

func TestSystemsShareOneScheduleWithTheBuiltInOnes(t *testing.T) {
	var ran []string
	kind, err := game.Internals(host.Door{}).Compile(game.Type{Name: "order", FramesPerSync: 3, Setup: func(r *game.Room) {
		r.AddSystem("late", systems.Gameplay, func(*game.Room) {})
		r.AddSystem("early", systems.Validation-1, func(*game.Room) {})
	}})
	if err != nil {
		t.Fatal(err)
	}
	kind.Open(host.Config{Time: func(name string, run func()) {
		if strings.Contains("joins,owner updates,early,validation,speed limit,rpcs,scripts,late,history,replication", name) {
			ran = append(ran, name)
		}
		run()
	}}).Step()
	expectList(t, "the systems", ran, "joins", "owner updates", "early", "validation", "speed limit", "rpcs", "scripts", "late", "history", "replication")
}

func TestSystemsReadTheClockAndComeAndGo(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "clock", TickRate: 50, FramesPerSync: 3})
	var d diary
	room.Game.AddSystem("each", systems.Gameplay, func(r *game.Room) {
		d.note(fmt.Sprint(r.Tick(), r.Now(), r.Delta(), r.FramesPerSync(), r.FramesUntilSync()))()
		if r.Tick() == 3 {
			r.RemoveSystem("each")
		}
	})
	room.Game.AddSystem("sync", systems.Gameplay, func(r *game.Room) { d.note(fmt.Sprint("sync ", r.Tick()))() }, game.SyncOnly)
	room.Run(120 * time.Millisecond)
	expectList(t, "the runs", d, "1 20ms 0.02 3 2", "2 40ms 0.02 3 1", "3 60ms 0.02 3 0", "sync 3", "sync 6")
	expectEqual(t, "removing a built-in system", room.Game.RemoveSystem("validation"), false)
	expectPanic(t, `"sync"`, func() { room.Game.AddSystem("sync", 0, func(*game.Room) {}) })
}

func TestAWrongSettingIsNamed(t *testing.T) {
	for want, kind := range map[string]game.Type{
		"Name must be":          {},
		"TickRate is 1000":      {Name: "x", TickRate: 1000},
		"FramesPerSync is -1":   {Name: "x", FramesPerSync: -1},
		"MaxPlayers is -2":      {Name: "x", MaxPlayers: -2},
		"Grace is 500ns":        {Name: "x", Grace: 500},
		"ReconnectGrace is 3ns": {Name: "x", ReconnectGrace: 3},
		"Interest is":           {Name: "x", Interest: game.Interest{Cell: 5}},
		`"heat" twice`:          {Name: "x", Schema: game.Schema{heat, game.Replicate[sum]("heat")}},
		"its constructor":       {Name: "x", Schema: game.Schema{&game.Prop[int]{}}},
	} {
		if _, err := game.Internals(host.Door{}).Compile(kind); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one that says %q", err, want)
		}
	}
	expectPanic(t, "field Scores: map[bool]int cannot be sent", func() { game.NewRPC[struct{ Scores map[bool]int }]("bad") })
	expectPanic(t, "no exported field", func() { game.NewProp[time.Time]("when") })
}
