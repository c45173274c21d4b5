package scripts_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var (
	soldierBody  = character.Config{CrouchHeight: 1.2}
	soldierZones = &components.Zones{
		{Name: "head", Shape: collision.Sphere(0.2), Offset: r3.Vec{Y: 1.6}},
		{Name: "legs", Shape: collision.Box(r3.Vec{X: 0.5, Y: 0.9, Z: 0.5}), Offset: r3.Vec{Y: 0.45}},
	}
)

// A soldier is an armed player who can crouch, by inputs or by sending positions.
type soldier struct {
	*gametest.Client
	body  ecs.Entity
	keys  scripts.WalkInput
	aim   r3.Vec // while it is set, the trigger is held
	state character.State
	lie   func(*bot.Control) // changes what an owner who sends positions claims

	shots       []scripts.Shot
	hits        []game.Hit
	corrections int
}

func eachKindOfMovement(t *testing.T, test func(t *testing.T, room *gametest.Room, inputs bool)) {
	for name, inputs := range map[string]bool{"positions": false, "inputs": true} {
		t.Run(name, func(t *testing.T) {
			room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
			solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
			room.Oracle()
			test(t, room, inputs)
		})
	}
}

func enlist(room *gametest.Room, inputs bool, at r3.Vec, link gametest.Link) *soldier {
	s := &soldier{Client: room.Join(gametest.Over(link))}
	hitbox, gun := components.Standing(0.4, 1.8), bot.Weapon{Trigger: splatter}
	hitbox.Zones = soldierZones
	may, legs := components.MayMove, game.Script(scripts.SpeedLimit{Body: &soldierBody})
	if inputs {
		may, legs = 0, scripts.Character{Config: soldierBody}
	}
	s.body = s.Player.Spawn(may, ecs.With(components.Transform{Position: at}), ecs.With(hitbox))
	room.Game.Attach(s.body, legs, scripts.Weapon{
		Trigger: splatter, Hitscan: true,
		OnFire: func(shot *scripts.Shot) { s.shots = append(s.shots, *shot) },
		OnHit:  func(_ *scripts.Shot, hit game.Hit) { s.hits = append(s.hits, hit) },
	})
	bot.Predict(s.Client.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return s.keys })
	s.OnCorrection(func(*bot.Entity, bot.Correction) { s.corrections++ })
	s.OnStep(func(dt float64) {
		e := s.Entity(s.body)
		if e == nil {
			return
		}
		gun.Fire(e, s.aim)
		k := e.Control()
		if k == nil {
			return
		}
		s.state.Position, s.state.Velocity = k.Position, k.Velocity
		soldierBody.Step(s.Level(), &s.state, character.Input{X: s.keys.X, Z: s.keys.Z, Jump: s.keys.Jump, Crouch: s.keys.Crouch}, dt)
		k.Position, k.Velocity, k.Mode = s.state.Position, s.state.Velocity, ""
		if s.state.Crouched {
			k.Mode = components.Crouching
		}
		if s.lie != nil {
			s.lie(k)
		}
	})
	room.Run(2 * time.Second)
	return s
}

// seenBy returns the soldier's stance and place, as another client has them.
func (s *soldier) seenBy(c *gametest.Client) (components.Stance, r3.Vec) {
	e := c.Entity(s.body)
	return bot.Get(e, game.Stance), e.Latest().Position
}

// shoot fires once, and returns what that hit.
func (s *soldier) shoot(room *gametest.Room, aim r3.Vec) (hit game.Hit) {
	s.hits, s.aim = nil, aim
	room.Run(50 * time.Millisecond)
	s.aim = r3.Vec{}
	room.Run(time.Second)
	if len(s.hits) > 0 {
		hit = s.hits[0]
	}
	return hit
}

func (s *soldier) wasLeftAlone(t *testing.T, room *gametest.Room) {
	t.Helper()
	if s.corrections > 0 || len(room.Refusals) > 0 {
		t.Errorf("%d corrections, and the refusals %+v", s.corrections, room.Refusals)
	}
}

func TestACroucherPassesUnderACeilingSlowlyAndCannotStandThere(t *testing.T) {
	eachKindOfMovement(t, func(t *testing.T, room *gametest.Room, inputs bool) {
		solidBox(room.Game, r3.Vec{X: 7, Y: 1.8}, r3.Vec{X: 10, Y: 1, Z: 10})
		watcher, s := room.Join(), enlist(room, inputs, r3.Vec{}, gametest.WiFi())
		for _, leg := range []struct {
			keys      scripts.WalkInput
			crouched  bool
			low, high float64
		}{
			{scripts.WalkInput{X: 1}, false, 1.5, 1.7},
			{scripts.WalkInput{X: 1, Crouch: true}, true, 5.4, 5.8},
			{scripts.WalkInput{X: 1}, true, 9.4, 9.8},
			{scripts.WalkInput{X: 1}, false, 14, 16},
		} {
			s.keys = leg.keys
			room.Run(time.Second)
			s.keys.X = 0
			room.Run(time.Second)
			if stance, at := s.seenBy(watcher); stance.Crouched != leg.crouched || at.X < leg.low || at.X > leg.high || math.Abs(at.Y) > 0.01 {
				t.Errorf("after %+v, it is seen as %+v at %v", leg.keys, stance, at)
			}
		}
		s.wasLeftAlone(t, room)
	})
}

func TestAShotStartsLowInTheStepThatCrouchesAndHighInTheOneThatStands(t *testing.T) {
	eachKindOfMovement(t, func(t *testing.T, room *gametest.Room, inputs bool) {
		s := enlist(room, inputs, r3.Vec{}, gametest.Mobile())
		for _, crouch := range []bool{true, false, true, false} {
			s.keys.Crouch, s.aim = crouch, downrange
			room.Step()
			s.keys.Crouch, s.aim = !crouch, r3.Vec{}
			room.Run(150 * time.Millisecond)
		}
		room.Run(2 * time.Second)
		var heights []string
		for _, shot := range s.shots {
			heights = append(heights, fmt.Sprintf("%.2f", shot.Origin.Y))
		}
		if got, drop := strings.Join(heights, " "), bot.Get(s.Entity(s.body), splatter.State).Drop; got != "1.00 1.50 1.00 1.50" || drop != 0.5 {
			t.Errorf("the shots started at %s, and the owner was told of a drop of %v", got, drop)
		}
	})
}

func TestZonesFollowACrouchAndAreRewound(t *testing.T) {
	eachKindOfMovement(t, func(t *testing.T, room *gametest.Room, inputs bool) {
		target := enlist(room, inputs, r3.Vec{Z: 10}, gametest.Link{})
		sniper := enlist(room, inputs, r3.Vec{}, gametest.Link{Delay: 120 * time.Millisecond})
		at := func(height float64) r3.Vec { return r3.Vec{Y: height - 1.5, Z: 10} }
		struck := func(heights ...float64) string {
			var zones []string
			for _, height := range heights {
				hit := sniper.shoot(room, at(height))
				zones = append(zones, map[bool]string{true: "(" + hit.Zone + ")", false: "miss"}[hit.Entity == target.body])
			}
			return strings.Join(zones, " ")
		}
		if got := struck(1.6, 1.25, 1.05, 0.7, 0.3); got != "(head) () () (legs) (legs)" {
			t.Errorf("standing: %s", got)
		}
		target.keys.Crouch = true
		room.Run(60 * time.Millisecond)
		if !game.Stance.Get(room.Game.On(target.body)).Crouched {
			t.Error("the target is not down yet")
		}
		if got := struck(1.6); got != "(head)" {
			t.Errorf("a shot at a head that was still drawn: %s", got)
		}
		if got := struck(1.6, 1.25, 1.05, 0.7, 0.3); got != "miss miss (head) () (legs)" {
			t.Errorf("crouching: %s", got)
		}
	})
}

func TestFlickeringACrouchKeepsAStandingTarget(t *testing.T) {
	eachKindOfMovement(t, func(t *testing.T, room *gametest.Room, inputs bool) {
		watcher, s := room.Join(), enlist(room, inputs, r3.Vec{}, gametest.Link{})
		s.keys = scripts.WalkInput{X: 1, Crouch: true}
		room.Run(time.Second)
		for tick := range 240 { // upright for one step in seven, so at each phase of the syncs
			s.keys.Crouch = tick%7 != 0
			room.Step()
			hitbox := ecs.Get[components.Hitbox](room.Game.World(), s.body)
			if stance, _ := s.seenBy(watcher); tick > 6 && (stance.Crouched || hitbox.Crouch > 0) {
				t.Fatalf("at step %d it is seen as %+v, and its hitbox has lost %v", tick, stance, hitbox.Crouch)
			}
		}
		room.Run(300 * time.Millisecond)
		if stance, _ := s.seenBy(watcher); !stance.Crouched {
			t.Error("it stayed up once the flickering had stopped")
		}
		s.wasLeftAlone(t, room)
	})
}

func TestAClaimedStanceBuysNoSpeedAndNoView(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	solidBox(room.Game, r3.Vec{X: 60, Y: 1.3}, r3.Vec{X: 100, Y: 0.02, Z: 10})
	s := enlist(room, false, r3.Vec{}, gametest.Link{})
	x := func() float64 { return room.Game.On(s.body).Transform().Position.X }
	for _, mode := range []string{components.Crouching, ""} { // in the open, and then under the ceiling
		s.lie = func(k *bot.Control) {
			k.Position.X += 8.0 / 60
			k.Mode = mode
		}
		s.keys.Crouch, room.Refusals = true, nil
		from := x()
		room.Run(3 * time.Second)
		if gone := x() - from; gone < 11 || gone > 12.2 || len(room.Refusals) == 0 || room.Refusals[0].Rule != "speed" {
			t.Errorf("claiming %q, it went %.2f m in 3 s, with %d refusals", mode, gone, len(room.Refusals))
		}
	}
	if s.shoot(room, downrange); len(s.shots) != 1 || math.Abs(s.shots[0].Origin.Y-1) > 0.01 {
		t.Errorf("under the ceiling it fired %+v", s.shots)
	}
}

func TestHonestPlayAmongCeilingsFencesAndDriftingSmokeIsNeverCorrected(t *testing.T) {
	eachKindOfMovement(t, func(t *testing.T, room *gametest.Room, inputs bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 64 {
			at := r3.Vec{X: float64(i%8)*5 - 17.5, Y: 1.45 + random.Float64()/2, Z: float64(i/8)*5 - 17.5}
			room.Game.Spawn(ecs.With(components.Transform{Position: at}),
				ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 3, Y: 0.4, Z: 3}), Blocks: collision.Layers(i % 4)}))
		}
		smoke := room.Game.On(room.Game.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(components.Solid{Shape: collision.Sphere(6), Blocks: collision.Sight})))
		smoke.OnUpdate(0, func() { smoke.Transform().Position.X = 9 * math.Sin(room.Game.Now().Seconds()) })
		s := enlist(room, inputs, r3.Vec{}, gametest.Mobile())
		cramped := 0
		for range 3600 {
			if next := roam(random, s.keys); next != s.keys {
				s.keys, s.keys.Crouch = next, random.IntN(2) == 0
			}
			room.Step()
			if walk, _ := bot.Predicted(s.Entity(s.body), scripts.Walk); !s.keys.Crouch && (walk.Crouched || s.state.Crouched) {
				cramped++
			}
		}
		if cramped < 60 {
			t.Errorf("it lacked room to stand in only %d steps", cramped)
		}
		s.wasLeftAlone(t, room)
	})
}

func TestDriftingSmokeExcusesNoCheat(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	smoke := room.Game.On(room.Game.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(components.Solid{Shape: collision.Sphere(99), Blocks: collision.Sight})))
	smoke.OnUpdate(0, func() { smoke.Transform().Position.X += 0.01 })
	s := enlist(room, false, r3.Vec{}, gametest.Link{})
	s.lie = func(k *bot.Control) { k.Position.X += 16.0 / 60 }
	if room.Run(time.Second); s.Player.Suspicion() < 10 {
		t.Errorf("its suspicion is %v", s.Player.Suspicion())
	}
}

func TestPitchReachesOthersWithoutTippingTheBody(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	watcher, s := room.Join(), enlist(room, true, r3.Vec{}, gametest.WiFi())
	for _, c := range []struct {
		keys scripts.WalkInput
		want float64
	}{
		{scripts.WalkInput{Pitch: 0.7, FaceX: 1}, 0.7}, {scripts.WalkInput{}, 0.7},
		{scripts.WalkInput{Pitch: -1e9}, -math.Pi / 2}, {scripts.WalkInput{FaceZ: 1}, 0},
	} {
		s.keys = c.keys
		room.Run(time.Second)
		stance, _ := s.seenBy(watcher)
		turn, exact := watcher.Entity(s.body).Latest().Rotation, scripts.Walk.State(room.Game.On(s.body)).Pitch
		if math.Abs(float64(stance.Pitch)-c.want) > 0.002 || math.Abs(float64(exact)-c.want) > 0.001 || turn.Imag != 0 || turn.Kmag != 0 {
			t.Errorf("after %+v, others see %+v and the rotation %v, and the server has %v", c.keys, stance, turn, exact)
		}
	}
	s.wasLeftAlone(t, room)
}

func TestAimingUpAndDownCostsFewBytes(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	watcher, s := room.Join(), enlist(room, true, r3.Vec{}, gametest.Link{})
	var up, down float64 // more than without, in each of 300 syncs
	for _, nods := range []float64{0, 1} {
		share := (2*nods - 1) / 300
		watcher.OnReceive = func(message []byte) { down += share * float64(len(message)) }
		s.Tamper = func(update []byte) []byte {
			up += share * float64(len(update))
			return update
		}
		for step := range 600 {
			s.keys = scripts.WalkInput{X: 1, FaceX: 1, Pitch: float32(nods * math.Sin(float64(step)/30))}
			room.Step()
		}
	}
	t.Logf("%.1f bytes up, and %.1f to each other player", up, down)
	if up > 2 || down > 11 {
		t.Error("that is too many")
	}
}

func TestAHeldWeaponComesDownWithItsCarrier(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "range", Parenting: true, Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: 4.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	s := enlist(room, false, r3.Vec{Y: 5}, gametest.Link{})
	gun := s.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	if err := room.Game.SetParent(gun, s.body, r3.Vec{X: 0.3, Y: 1.4}); err != nil {
		t.Fatal(err)
	}
	room.Game.Attach(gun, scripts.Weapon{Trigger: splatter, Muzzle: 0.1})
	s.keys.Crouch = true
	room.Run(time.Second)
	reply := bot.Ask(s.Entity(gun), splatter.Fire, game.Aim{Direction: downrange})
	room.Run(time.Second)
	if drop := bot.Get(s.Entity(gun), splatter.State).Drop; r3.Norm(r3.Sub(reply.Value, r3.Vec{X: 0.3, Y: 6})) > 0.01 || drop != 0.5 {
		t.Errorf("the shot started at %v (%v), and the owner was told of a drop of %v", reply.Value, reply.Err, drop)
	}
}

func TestABodyThatIsSeenFromTheSideCrouchesTowardItsFeet(t *testing.T) {
	plane, body := game.Flat{Unit: 16, YDown: true, Side: true}, character.Config{CrouchHeight: 18}
	room := gametest.Open(t, game.Type{Name: "cave", Flat: plane, Schema: game.Schema{splatter, game.Stance}})
	room.Oracle()
	solidBox(room.Game, r3.Vec{Y: 8}, r3.Vec{X: 1e4, Y: 16, Z: 1e4})
	solidBox(room.Game, r3.Vec{X: 220, Y: -30}, r3.Vec{X: 400, Y: 20, Z: 1e4})
	c := room.Join(gametest.Over(gametest.WiFi()))
	e := c.Player.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(components.BodyHitbox(body, plane)))
	room.Game.Attach(e, scripts.SpeedLimit{Body: &body}, scripts.Weapon{Trigger: splatter})
	var state flat.State
	c.OnStep(func(dt float64) {
		for _, own := range c.Controlled() {
			k := own.Control()
			state.Position = k.Position
			flat.Platformer(body, c.Level(), &state, flat.Input{X: 1, Crouch: k.Position.X < 50}, dt)
			k.Position, k.Mode = state.Position, map[bool]string{true: components.Crouching}[state.Crouched]
		}
	})
	room.Run(3 * time.Second)
	reply := bot.Ask(c.Entity(e), splatter.Fire, game.Aim{Direction: r3.Vec{X: 1}})
	room.Run(time.Second)
	at := room.Game.On(e).Transform()
	top, bottom := ecs.Get[components.Hitbox](room.Game.World(), e).At(*at).Bounds()
	if at.Position.X < 200 || math.Abs(top.Y+18) > 0.1 || math.Abs(bottom.Y) > 0.1 || math.Abs(reply.Value.Y+15) > 0.1 || len(room.Refusals) > 0 {
		t.Errorf("at %v its hitbox is from %v to %v and its muzzle at %v, with the refusals %+v", at.Position, top, bottom, reply.Value, room.Refusals)
	}
}

func TestCrouchingThatNobodyCouldSeeIsRefusedByName(t *testing.T) {
	w := newWalker(t, gametest.Link{}, 0)
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "add game.Stance") {
			t.Errorf("got %s", got)
		}
	}()
	w.state().Config.CrouchHeight = 1
	w.Run(time.Second)
}
