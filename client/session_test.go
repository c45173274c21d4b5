package client_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// kinds holds a value of every kind.
type kinds struct {
	On     bool
	Small  int8
	Byte   uint8
	Count  int
	Huge   uint64
	Signed int64
	Level  float32
	Odd    float64
	Text   string
	Data   []byte
	Aim    r3.Vec
	Turn   quat.Number
	Who    ecs.Entity
	List   [][2]int16
}

var (
	all   = game.Replicate[kinds]("all")
	laps  = game.NewProp[int32]("laps")
	bell  = game.NewEvent[int32]("bell")
	arena = game.Type{
		Name: "arena", Schema: game.Schema{all, laps, bell}, Interest: game.Interest{Radius: 12, Cell: 6}, Setup: setUp,
	}
)

// setUp sends orbiters in and out of sight, across cells, and destroys and teleports some.
func setUp(r *game.Room) {
	r.OnJoin(func(p *game.Player) {
		avatar := p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(kinds{
			On: true, Small: -128, Byte: 255, Huge: math.MaxUint64, Signed: math.MinInt64, Level: 0.5, Odd: math.NaN(),
			Text: "Zoë", Data: []byte{1, 2}, Aim: r3.Vec{X: 0.1}, Turn: quat.Number{Real: 1}, Who: p.Entity(),
			List: [][2]int16{{-1, 300}},
		}))
		p.SetTeam(2)
		p.Follow(avatar)
		r.Attach(avatar, scripts.SpeedLimit{})
		r.Every(time.Second, func() { ecs.Get[kinds](r.World(), avatar).Count-- })
	})
	var orbiters []ecs.Entity
	for i := range 8 {
		e := r.Spawn(ecs.With(components.At(0, 0, 0)))
		orbiters = append(orbiters, e)
		s := r.On(e)
		s.OnUpdate(0, func() {
			// A triangle wave, so that the path has sudden turns and rounds alike on every machine.
			wave := math.Abs(float64((int(r.Tick())+i*37)%240-120)) / 120
			s.Transform().Position.X, s.Transform().Position.Z = wave*32, float64(i)
			s.Transform().Rotation = quat.Number{Real: math.Sqrt(1 - wave), Jmag: math.Sqrt(wave)}
		})
		s.Every(700*time.Millisecond, func() { laps.Set(s, laps.Get(s)+1) })
	}
	r.After(time.Second, func() { r.Teleport(orbiters[2], r3.Vec{Y: 5}) })
	r.After(time.Second/2, func() {
		doomed := r.On(orbiters[3])
		laps.Set(doomed, 99)
		doomed.Transform().Position.X += 0.75
		r.Despawn(orbiters[3])
	})
	r.After(1500*time.Millisecond, func() { // it lives less than a sync
		rocket := r.On(r.Spawn(ecs.With(components.At(2.5, 0, 0))))
		laps.Set(rocket, 7)
		bell.Send(rocket, -1)
		r.Despawn(rocket.Entity())
	})
	r.Every(time.Second, func() { bell.Send(r, int32(r.Now()/time.Second)) })
}

// A frame is one of the server's messages, and what the Go client made of it.
type frame struct {
	Message []byte `json:"message"`
	// Transforms has, for some frames, each entity's id, position and rotation.
	Transforms [][8]float64 `json:"transforms,omitempty"`
	Laps       int32        `json:"laps"` // summed over the entities in view
	Destroyed  int          `json:"destroyed,omitempty"`
	LastLaps   int32        `json:"lastLaps,omitempty"` // of what was destroyed
	LastX      float64      `json:"lastX,omitempty"`
	Hidden     int          `json:"hidden,omitempty"`
	Bell       int32        `json:"bell,omitempty"`
	Corrected  float64      `json:"corrected,omitempty"`
}

func (f *frame) describe(c *bot.Client, transforms bool) {
	for _, e := range c.Entities() {
		f.Laps += bot.Get(e, laps)
		if transforms && e.HasTransform() {
			id, p, q := e.ID().Bits()>>32<<24+uint64(e.ID().Index()), e.Latest().Position, e.Latest().Rotation
			f.Transforms = append(f.Transforms, [8]float64{float64(id), p.X, p.Y, p.Z, q.Imag, q.Jmag, q.Kmag, q.Real})
		}
	}
}

// test/session.test.ts replays the recording through the SDK, which must see what the Go client saw.
func TestSessionVector(t *testing.T) {
	room := gametest.Open(t, arena)
	var frames []*frame
	last := func() *frame { return frames[len(frames)-1] }
	client := room.Join(gametest.Before(func(c *gametest.Client) {
		c.Immediate = true
		c.OnReceive = func(msg []byte) {
			if c.Joined() {
				last().describe(c.Client, len(frames)%10 == 0)
			}
			frames = append(frames, &frame{Message: slices.Clone(msg)})
		}
	}))
	client.OnRemove(func(e *bot.Entity, destroyed bool) {
		if destroyed {
			last().Destroyed++
			last().LastLaps, last().LastX = bot.Get(e, laps), e.Latest().Position.X
		} else {
			last().Hidden++
		}
	})
	client.OnCorrection(func(_ *bot.Entity, c bot.Correction) { last().Corrected += c.Offset.X })
	bot.On(client.Client, bell, func(_ *bot.Entity, n int32) { last().Bell = n })
	room.Run(time.Second)
	client.Controlled()[0].Control().Position.X += 3
	room.Run(4 * time.Second)
	last().describe(client.Client, true)

	var text []byte
	for _, f := range frames {
		line, err := json.Marshal(f)
		if err != nil {
			t.Fatal(err)
		}
		text = append(append(text, line...), '\n')
	}
	compare(t, "testdata/session.jsonl", text)
}
