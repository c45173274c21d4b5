package game_test

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/level"
)

// portable returns a type whose rooms are set up and restored by one function.
func portable(schema game.Schema, attach func(*game.Room), carry ...game.Carried) game.Type {
	return game.Type{
		Name: "portable", Schema: schema, Setup: attach, MaxSpectators: 2,
		Snapshot: game.Snapshot[struct{}]{Restore: func(r *game.Room, _ struct{}) { attach(r) }, Carry: carry},
	}
}

func unchanged(*game.Room) {}

// restoreError returns why a snapshot does not open as a type, or nil.
func restoreError(t testing.TB, kind game.Type, data []byte) error {
	t.Helper()
	compiled, err := game.Internals(host.Door{}).Compile(kind)
	if err != nil {
		t.Fatal(err)
	}
	config := host.Config{Log: slog.New(slog.DiscardHandler), Restore: &host.Restore{Data: data}, Panicked: func(cause any) { t.Errorf("the room panicked: %v", cause) }}
	if why := compiled.Open(config).Status().Closed; why != nil {
		return why.Cause
	}
	return nil
}

func TestARestoredRoomHasItsEntitiesAndGivesOutTheSameIdsAndNumbers(t *testing.T) {
	type Loot struct {
		Coins  map[string]int
		Secret float64 `umpire:"-"`
	}
	type Brain struct{ Target ecs.Entity }
	label, mood := game.NewProp[string]("label"), game.NewProp[int]("mood")
	kind := portable(game.Schema{label, game.Replicate[Loot]("loot")}, unchanged, game.Carry[Brain]("brain"), game.CarryProp(mood))
	kind.Parenting = true

	play := func(restart bool) string {
		room := gametest.Open(t, kind)
		r := room.Game
		doomed := []ecs.Entity{r.Spawn(), r.Spawn()}
		chest := r.Spawn(ecs.With(components.At(1, 2, 3)), ecs.With(Loot{map[string]int{"gold": 7}, 0.1}), ecs.With(components.Team(2)))
		lid := r.Spawn(ecs.With(Brain{chest}), ecs.With(components.Groups{"a"}))
		if err := r.SetParent(lid, chest, r3.Vec{Y: 1}); err != nil {
			t.Fatal(err)
		}
		r.Despawn(doomed[1])
		r.Despawn(doomed[0])
		label.Set(r.On(chest), "old")
		mood.Set(r.On(lid), -4)
		r.SetMetadata("map", "dunes")
		r.SetLocked(true)
		r.Rand().Uint64()
		if restart {
			room.Restart()
		} else {
			room.Step()
		}
		r = room.Game
		w := r.World()
		return fmt.Sprint(r.Tick(), r.Spawn(), r.Spawn(), r.Spawn(), r.Rand().Uint64(), *ecs.Get[Loot](w, chest), *ecs.Get[Brain](w, lid),
			r.Parent(lid), r.On(lid).Transform().Position, r.On(chest).Team(), *ecs.Get[components.Groups](w, lid),
			label.Get(r.On(chest)), mood.Get(r.On(lid)), r.Metadata("map"), room.Join().Err, room.Join().Err)
	}
	if unbroken, restored := play(false), play(true); restored != unbroken || !strings.Contains(restored, "{map[gold:7] 0.1}") {
		t.Errorf("restored: %s\nunbroken: %s", restored, unbroken)
	}
}

func TestPlayersResumeWithEachEventOnceAndNoHookOfAJoin(t *testing.T) {
	news := game.NewEvent[int]("news")
	var hooks []string
	kind := portable(game.Schema{news}, func(r *game.Room) {
		note := func(what string) func(*game.Player) {
			return func(p *game.Player) { hooks = append(hooks, what+" "+p.User) }
		}
		r.OnJoin(note("join"))
		r.OnDrop(note("drop"))
		r.OnResume(note("resume"))
		r.OnLeave(note("leave"))
		sent := 0
		r.Keep("sent", &sent)
		r.OnUpdate(0, func() {
			sent++
			spark := r.Spawn(ecs.With(components.At(0, 0, 0))) // so that each event needs the portrait of an entity that has gone
			news.Send(r.On(spark), sent)
			r.Despawn(spark)
		})
	})
	room := gametest.Open(t, kind)
	var heard [2][]int
	join := func(i int, user string) *gametest.Client {
		return room.Join(gametest.As(user, map[string]any{"level": 7}), gametest.Over(gametest.Link{Delay: 80 * time.Millisecond}),
			gametest.Before(func(c *gametest.Client) {
				bot.On(c.Client, news, func(_ *bot.Entity, n int) { heard[i] = append(heard[i], n) })
			}))
	}
	ann, bob := join(0, "ann"), join(1, "bob")
	room.Run(time.Second)
	bob.Drop()
	room.Run(time.Second)
	room.Restart()
	bob.Resume()
	room.Run(time.Second)

	for i, got := range heard {
		if len(got) < 180 || got[len(got)-1]-got[0] != len(got)-1 || !slices.IsSorted(got) {
			t.Errorf("client %d heard %v", i, got)
		}
	}
	if want := []string{"join ann", "join bob", "drop bob", "drop ann", "resume ann", "resume bob"}; !slices.Equal(hooks, want) {
		t.Errorf("hooks = %q, want %q", hooks, want)
	}
	if ann.Player.Claims["level"] != 7 || ann.Player.Room() != room.Game || len(room.Refusals) > 0 {
		t.Errorf("claims %v, refusals %v", ann.Player.Claims, room.Refusals)
	}
}

func TestCallsAcrossARestartRunOnceAndKeepTheirCooldown(t *testing.T) {
	add, rare, never := game.NewRequest[int, int]("add"), game.NewRPC[struct{}]("rare"), game.NewRequest[struct{}, int]("never")
	var ran []int
	kind := portable(game.Schema{add, rare, never}, func(r *game.Room) {
		add.Handle(r, func(_ *game.Call, n int) (int, error) {
			ran = append(ran, n)
			return n, nil
		})
		rare.Handle(r, func(*game.Call, struct{}) error { return nil }, game.Cooldown(time.Minute))
		never.HandleLater(r, func(*game.Call, struct{}, func(int, error)) {})
	})
	room := gametest.Open(t, kind)
	c := room.Join(gametest.Over(gametest.Link{Delay: 100 * time.Millisecond}))
	first, unanswered := bot.Call(c.Room(), rare, struct{}{}), bot.Ask(c.Room(), never, struct{}{})
	var asked, answered []int
	var replies []*bot.Reply[int]
	c.OnStep(func(float64) {
		if n := len(asked); n < 300 {
			asked = append(asked, n)
			replies = append(replies, bot.Ask(c.Room(), add, n))
		}
	})
	room.Run(time.Second)
	room.Restart()
	room.Run(8 * time.Second)
	second := bot.Call(c.Room(), rare, struct{}{})
	room.Run(3 * time.Second)
	for _, reply := range replies {
		if reply.Done && reply.Err == nil {
			answered = append(answered, reply.Value)
		}
	}

	if len(asked) != 300 || !slices.Equal(ran, asked) || !slices.Equal(answered, asked) {
		t.Errorf("of %d calls, these ran: %v\nand these were answered: %v", len(asked), ran, answered)
	}
	codeOf := func(err error) string {
		if e, ok := errors.AsType[*bot.Error](err); ok {
			return e.Code
		}
		return fmt.Sprint(err)
	}
	if first.Err != nil || codeOf(second.Err) != "cooldown" || codeOf(unanswered.Err) != "interrupted" {
		t.Errorf("the cooldown gave %v and then %v, and the unanswered call %v", first.Err, second.Err, unanswered.Err)
	}
}

func TestTimersGoOnWhereTheyWere(t *testing.T) {
	var fired []string
	kind := portable(nil, func(r *game.Room) {
		note := func(what string) func() { return func() { fired = append(fired, fmt.Sprint(what, " ", r.Tick())) } }
		r.Every(time.Second, note("every"))
		r.After(1500*time.Millisecond, note("after"))
		if r.Restoring() {
			r.Continue("bomb", note("bomb"))
			r.Continue("dud", note("dud"))
		} else {
			r.After(time.Second, note("bomb")).Named("bomb")
			r.After(time.Millisecond, func() {}).Named("dud")
		}
	})
	room := gametest.Open(t, kind)
	room.Run(700 * time.Millisecond)
	room.Restart()
	room.Run(1500 * time.Millisecond)
	if want := []string{"every 60", "bomb 60", "after 90", "every 120"}; !slices.Equal(fired, want) {
		t.Errorf("fired %q, want %q", fired, want)
	}
}

func TestAScriptThatIsAttachedAgainResetsNothing(t *testing.T) {
	health := game.NewProp[int]("health")
	script := game.ScriptFunc(func(s *game.Scope) {
		health.Set(s, 100)
		ecs.Set(s.Room().World(), s.Entity(), components.Team(1))
	})
	room := gametest.Open(t, portable(game.Schema{health}, func(r *game.Room) { r.Attach(r.Entity(), script) }))
	health.Set(room.Game, 3)
	ecs.Set(room.Game.World(), room.Game.Entity(), components.Team(2))
	room.Restart()
	if got, team := health.Get(room.Game), room.Game.Team(); got != 3 || team != 2 {
		t.Errorf("health %d, team %d; want 3 and 2", got, team)
	}
}

func TestAVolumeKeepsItsOccupants(t *testing.T) {
	var crossings []string
	room := gametest.Open(t, portable(nil, func(r *game.Room) {
		v := r.AddVolume(collision.Collider{Shape: collision.Sphere(2)})
		v.OnEnter(func(ecs.Entity) { crossings = append(crossings, "enter") })
		v.OnExit(func(ecs.Entity) { crossings = append(crossings, "exit") })
	}))
	e := room.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	room.Sync()
	room.Restart()
	room.Sync()
	room.Game.On(e).Transform().Position.X = 9
	room.Sync()
	if !slices.Equal(crossings, []string{"enter", "exit"}) {
		t.Errorf("crossings = %q", crossings)
	}
}

func TestARoomKeepsItsOwnLevel(t *testing.T) {
	kind := portable(nil, unchanged)
	kind.Level = level.New(nil)
	own := level.New([]collision.Collider{{Shape: collision.Sphere(3)}}, level.Marker{Name: "door", Properties: level.Properties{"to": "crypt"}})
	kind.Setup = func(r *game.Room) { r.SetLevel(own) }
	room := gametest.Open(t, kind)
	room.Restart()
	if got := room.Game.LevelAsset(); got.Hash() != own.Hash() || got.Marker("door").Properties.Text("to", "") != "crypt" {
		t.Errorf("the level is %s, with the markers %v", got.Hash(), got.Markers())
	}
}

func TestInAStoredWorldThePlayersAreGoneAndTheGameChoosesWhatStays(t *testing.T) {
	var body, sword ecs.Entity
	var heard []string
	kind := game.Type{
		Name: "world",
		Setup: func(r *game.Room) {
			r.OnJoin(func(p *game.Player) {
				body, sword = p.Spawn(0, ecs.With(components.At(0, 0, 0))), p.Spawn(0, ecs.With(components.At(1, 0, 0)))
			})
		},
		Snapshot: game.Snapshot[*game.Player]{
			Take: func(r *game.Room) *game.Player { return r.Players()[0] },
			Gone: func(p *game.Player) {
				heard = append(heard, "gone "+p.User)
				p.Room().Give(sword, nil, 0)
			},
			Restore: func(r *game.Room, king *game.Player) {
				heard = append(heard, fmt.Sprint("restore ", king == nil, len(r.Players())))
				r.OnLeave(func(*game.Player) { heard = append(heard, "leave") })
			},
		},
	}
	room := gametest.Open(t, kind)
	room.Join(gametest.As("ann", map[string]any{"email": "ann@example.com"}))
	data, err := game.Internals(host.Door{}).Controls(room.Game).Snapshot(false)
	if err != nil || strings.Contains(string(data), "example.com") {
		t.Fatalf("error %v, or the world holds a claim", err)
	}
	later := gametest.Open(t, kind, gametest.FromSnapshot(data))
	later.Sync()
	if w := later.Game.World(); w.Alive(body) || !w.Alive(sword) || !slices.Equal(heard, []string{"gone ann", "restore true 0"}) {
		t.Errorf("body %v, sword %v, hooks %q", w.Alive(body), w.Alive(sword), heard)
	}
}

func TestABuildWithOtherFieldsOpensASnapshotAndSendsWhatWasOwed(t *testing.T) {
	type OldStats struct {
		Health  uint8
		Dropped string
	}
	type NewStats struct {
		Added  map[string]int
		Health float32
	}
	type Obsolete struct{ N int }
	oldNews, newNews := game.NewEvent[OldStats]("news"), game.NewEvent[NewStats]("news")
	oldName, newName := game.NewProp[string]("name"), game.NewProp[[]string]("name")
	stats := game.Replicate[NewStats]("stats")
	older := portable(game.Schema{oldNews, oldName, game.Replicate[OldStats]("stats"), game.Replicate[Obsolete]("obsolete")}, unchanged)
	newer := portable(game.Schema{game.NewEvent[int]("first"), stats, newName, newNews}, unchanged, game.CarryProp(newName, game.Upgrade(strings.Fields)))
	newer.Snapshot = game.Snapshot[int]{
		Carry:    newer.Snapshot.(game.Snapshot[struct{}]).Carry,
		Upgrades: []game.SaveOption{game.Upgrade(func(struct{}) int { return 42 })},
		Restore:  func(r *game.Room, n int) { r.SetMetadata("n", fmt.Sprint(n)) },
	}

	room := gametest.Open(t, older)
	c := room.Join()
	e := room.Game.Spawn(ecs.With(OldStats{9, "x"}), ecs.With(Obsolete{1}))
	oldName.Set(room.Game.On(e), "Ada Byron")
	room.Sync()
	c.Drop()
	oldNews.Send(room.Game, OldStats{Health: 5})
	room.RestartAs(newer)
	var heard []NewStats
	bot.On(c.Client, newNews, func(_ *bot.Entity, s NewStats) { heard = append(heard, s) })
	c.Resume()
	room.Sync()

	ecs.Get[NewStats](room.Game.World(), e).Added["ok"]++
	if got := stats.Get(room.Game.On(e)); got.Health != 9 || len(heard) != 1 || heard[0].Health != 5 {
		t.Errorf("stats %+v, events %+v", got, heard)
	}
	if name := newName.Get(room.Game.On(e)); len(name) != 2 || room.Game.Metadata("n") != "42" {
		t.Errorf("the upgrades gave %q and %q", name, room.Game.Metadata("n"))
	}
	if err := restoreError(t, older, room.Snapshot()); err == nil || !strings.Contains(err.Error(), "it has version 2, and this build knows 1 to 1") {
		t.Errorf("the older build said %v", err)
	}
}

func TestAnotherTickRateKeepsTheTime(t *testing.T) {
	kind := portable(nil, unchanged)
	room := gametest.Open(t, kind)
	room.Run(3 * time.Second)
	kind.TickRate = 20
	if now := gametest.Open(t, kind, gametest.FromSnapshot(room.Snapshot())).Game.Now(); now != 3*time.Second {
		t.Errorf("now = %v", now)
	}
}

func TestASnapshotThatCannotBeRestoredNamesTheCauseAndRunsNoHook(t *testing.T) {
	count := game.NewProp[int]("count")
	room := gametest.Open(t, portable(game.Schema{count}, func(r *game.Room) {
		n := 300
		r.Keep("n", &n)
		count.Set(r, 300)
	}))
	good := room.Snapshot()
	changed := func(at int, to byte) []byte { return slices.Concat(good[:at], []byte{to}, good[at+1:]) }
	detaching := func(then func(*game.Room)) game.Type {
		return portable(nil, func(r *game.Room) {
			r.OnDetach(func() { t.Error("a hook ran in a room that was not whole") })
			then(r)
		})
	}
	same, renamed := portable(game.Schema{count}, unchanged), portable(nil, unchanged)
	renamed.Name = "other"
	for want, c := range map[string]struct {
		kind game.Type
		data []byte
	}{
		"not a snapshot":                         {same, []byte("{}")},
		"damaged or cut short":                   {same, good[:len(good)-9]},
		"checksum does not match":                {same, changed(40, good[40]^1)},
		"it has format 2":                        {same, changed(8, 2)},
		`of the room type "portable"`:            {renamed, good},
		"has no Snapshot":                        {game.Type{Name: "portable"}, good},
		`the property "count" of 1v1: 300 was`:   {portable(game.Schema{game.NewProp[uint8]("count")}, unchanged), good},
		`the variable "n" of 1v1: an integer wa`: {detaching(func(r *game.Room) { r.Keep("n", new(string)) }), good},
		"panicked: oops":                         {detaching(func(*game.Room) { panic("oops") }), good},
		"its Restore failed: no map":             {detaching(func(r *game.Room) { r.Fail(errors.New("no map")) }), good},
	} {
		if err := restoreError(t, c.kind, c.data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATypeThatNoSnapshotCanHoldIsNamedAtStartUp(t *testing.T) {
	type Monster struct {
		Think func()
		anger int
		Scope *game.Scope
		Cache func() `snapshot:"-"`
	}
	_ = Monster{anger: 1}
	_, err := game.Internals(host.Door{}).Compile(game.Type{Name: "a", Snapshot: game.Snapshot[[]any]{Carry: []game.Carried{game.Carry[Monster]("monster")}}})
	for _, want := range []string{
		"needs a Restore", `the component "monster": Monster.Think is a func`, "Monster.anger is not exported", "Monster.Scope is a game.Scope", "is an interface",
	} {
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Cache") {
			t.Errorf("the error lacks %q: %v", want, err)
		}
	}
}

func TestAPanicInTakeIsAnErrorAndTheRoomPlaysOn(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "a", Snapshot: game.Snapshot[int]{Take: func(*game.Room) int { panic("oops") }, Restore: func(*game.Room, int) {}}})
	_, err := game.Internals(host.Door{}).Controls(room.Game).Snapshot(true)
	if err == nil || !strings.Contains(err.Error(), "oops") || room.Join().Err != nil {
		t.Errorf("error %v", err)
	}
}
