package systems_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// lap is how many ticks everything takes to come full circle.
const lap = 600

// A mailbox holds messages in storage that is allocated once, as a socket's is.
type mailbox struct {
	storage  []byte
	messages [][]byte
	next     int
}

func newMailbox() mailbox {
	return mailbox{storage: make([]byte, 0, 1<<16), messages: make([][]byte, 0, 16)}
}

func (m *mailbox) put(msg []byte) {
	if m.next == len(m.messages) {
		m.storage, m.messages, m.next = m.storage[:0], m.messages[:0], 0
	}
	m.storage = append(m.storage, msg...)
	m.messages = append(m.messages, m.storage[len(m.storage)-len(msg):])
}

func (m *mailbox) take() ([]byte, bool) {
	if m.next == len(m.messages) {
		return nil, false
	}
	m.next++
	return m.messages[m.next-1], true
}

// A runner is a client on a link that allocates nothing.
type runner struct {
	bot.Client
	up, down mailbox
}

func (r *runner) Receive() ([]byte, bool) { return r.up.take() }
func (r *runner) Send(msg []byte)         { r.down.put(msg) }
func (r *runner) SendPart([]byte)         {}
func (r *runner) Unsent() int             { return 0 }
func (r *runner) Close(int, string)       {}
func (r *runner) Closed() (int, bool)     { return 0, false }

// circle returns the place of the i-th thing at a tick. It moves at 7.5 m/s, across several cells.
func circle(i int, tick uint64) components.Transform {
	angle := float64(i) + 2*math.Pi*float64(tick%lap)/lap
	sin, cos := math.Sincos(angle)
	return components.Transform{Position: r3.Vec{X: float64(i*7%60) + 12*sin, Z: float64(i*13%60) + 12*cos}, Rotation: components.Yaw(angle)}.Filled()
}

type drone struct {
	Number int `umpire:"-"`
	Charge float32
	Laps   uint8
}

func busyRoom(refused *int) game.Type {
	fuel, heat := game.NewProp[float32]("fuel", game.OwnerOnly), game.NewProp[uint8]("heat", game.TeamOnly)
	beep := game.NewEvent[uint8]("beep")
	return game.Type{
		Name: "busy", Schema: game.Schema{game.Replicate[drone]("drone"), fuel, heat, beep}, Interest: game.Interest{Radius: 16},
		Setup: func(r *game.Room) {
			r.OnRefusal(func(game.Refusal) { *refused++ })
			for i := range 100 {
				r.Spawn(ecs.With(drone{Number: i}), ecs.With(circle(i, 0)))
			}
			drones := ecs.NewQuery2[drone, components.Transform](r.World())
			fly := func(_ ecs.Entity, d *drone, t *components.Transform) {
				if *t = circle(d.Number, r.Tick()); d.Number%2 == 0 {
					d.Charge = float32(r.Tick() % 50)
				}
			}
			r.AddSystem("fly", systems.Gameplay, func(*game.Room) { drones.Each(fly) })
			r.OnJoin(func(p *game.Player) {
				i := len(r.Players()) - 1
				p.SetTeam(components.Team(1 + i%2))
				s := r.Attach(p.Spawn(components.MayMove, ecs.With(circle(i, 0))), scripts.SpeedLimit{}, scripts.Floor(0))
				s.OnUpdate(0, func() {
					fuel.Set(s, float32(r.Tick()%100))
					heat.Set(s, uint8(r.Tick()%30))
				})
				s.Every(time.Second, func() { beep.Send(s, 1) })
			})
		},
	}
}

func TestABusyRoomAllocatesNothingOnceSteady(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // as testing.AllocsPerRun does
	var refused, comings, changes int
	kind, err := game.Internals(host.Door{}).Compile(busyRoom(&refused))
	if err != nil {
		t.Fatal(err)
	}
	room := kind.Open(host.Config{})
	runners := make([]*runner, 6)
	for i := range runners {
		r, steps := &runner{up: newMailbox(), down: newMailbox()}, uint64(0)
		r.OnStep(func(float64) {
			steps++
			r.Controlled()[0].Control().Transform = circle(i, steps)
		})
		r.OnAdd(func(*bot.Entity) { comings++ })
		r.OnChange(func(*bot.Entity, string) { changes++ })
		room.Join(host.Join{Conn: r, Watcher: host.Unwatched{Conn: r}, Key: fmt.Sprint(i)})
		runners[i] = r
	}

	var now time.Duration
	playLap := func(step func()) {
		for range lap {
			step()
			now += time.Second / 60
			for _, r := range runners {
				controls := bot.Internals(host.Door{}, &r.Client)
				for msg, ok := r.down.take(); ok; msg, ok = r.down.take() {
					if err := controls.Receive(msg, now); err != nil {
						t.Fatal(err)
					}
				}
				controls.Update(now, r.up.put)
			}
		}
	}
	// Buffers and maps grow to their peaks in the first laps. Hashing decides just when.
	var allocations []uint64
	var before, after runtime.MemStats
	playLap(room.Step)
	playLap(room.Step)
	for !slices.Contains(allocations, 0) {
		if len(allocations) == 8 {
			t.Fatalf("laps of %d ticks allocated %v times", lap, allocations)
		}
		var count uint64
		comings, changes = 0, 0
		playLap(func() {
			runtime.ReadMemStats(&before)
			room.Step()
			runtime.ReadMemStats(&after)
			count += after.Mallocs - before.Mallocs
		})
		allocations = append(allocations, count)
	}
	if refused > 0 || comings < 100 || changes < lap {
		t.Errorf("the room was not as meant: %d refusals, %d entities came into view, and %d values changed", refused, comings, changes)
	}
}
