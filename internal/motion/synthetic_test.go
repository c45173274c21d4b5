package motion

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

const dt = 1.0 / 30

// A mover returns an entity's pose at each sync in turn. Every one draws its own speeds, sizes and habits.
type mover func() pose

type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 7))} }

func (d dice) between(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) scale(low, high float64) float64   { return low * math.Pow(high/low, d.Float64()) }
func (d dice) every(seconds float64) bool        { return d.Float64() < dt/seconds }
func (d dice) vector(size float64) r3.Vec {
	return r3.Scale(size, r3.Vec{X: d.NormFloat64(), Y: d.NormFloat64(), Z: d.NormFloat64()})
}
func (d dice) pose() pose { return pose{d.vector(50), rotation(d.vector(2))} }

func rotation(v r3.Vec) quat.Number {
	return quat.Exp(quat.Number{Imag: v.X / 2, Jmag: v.Y / 2, Kmag: v.Z / 2})
}

func look(yaw, pitch float64) quat.Number {
	return quat.Mul(rotation(r3.Vec{Y: yaw}), rotation(r3.Vec{X: pitch}))
}

func (p *pose) move(velocity, spin r3.Vec) pose {
	p.position = r3.Add(p.position, r3.Scale(dt, velocity))
	p.rotation = quat.Mul(rotation(r3.Scale(dt, spin)), p.rotation)
	return *p
}

func towards(from, to r3.Vec, share float64) r3.Vec {
	return r3.Add(from, r3.Scale(share, r3.Sub(to, from)))
}

type kind struct {
	name string
	make func(dice) mover
}

var kinds = []kind{
	{"debris", debris}, {"vehicle", vehicle}, {"player", player}, {"tracked", tracked},
	{"flyer", flyer}, {"patrol", patrol}, {"ball", ball}, {"uneven", uneven}, {"rounded", rounded}, {"jittery", jittery},
	{"shooter", shooter}, {"played", played},
}

func resting(d dice) mover {
	p := d.pose()
	return func() pose { return p }
}

// debris drifts and tumbles, is knocked, and is sometimes pushed for a while.
func debris(d dice) mover {
	p, speed, knocks := d.pose(), d.scale(0.5, 6), d.scale(2, 20)
	velocity, spin, push := d.vector(speed), d.vector(0.5), r3.Vec{}
	return func() pose {
		if d.every(knocks) {
			velocity, spin = towards(velocity, d.vector(speed), d.Float64()), towards(spin, d.vector(2), d.Float64())
		}
		if d.every(0.5) {
			push = r3.Vec{}
		} else if d.every(knocks / 2) {
			push = r3.Sub(d.vector(2*speed), velocity)
		}
		velocity = r3.Add(velocity, r3.Scale(dt, push))
		return p.move(velocity, spin)
	}
}

// vehicle steers over flat or rolling ground.
func vehicle(d dice) mover {
	p, top, response, hills := d.pose(), d.scale(2, 25), min(d.scale(0.1, 5), 1), max(d.between(-2, 1), 0)
	var heading, turn, steer, speed float64
	throttle, steady := top, d.IntN(2) == 0
	return func() pose {
		if d.every(1.5) {
			steer = d.NormFloat64()
		}
		if !steady && d.every(4) {
			throttle = top * d.Float64()
		}
		turn += (steer - turn) * response
		speed += (throttle - speed) * 0.08
		heading += turn * dt
		p.move(r3.Vec{X: speed * math.Sin(heading), Z: speed * math.Cos(heading)}, r3.Vec{})
		p.position.Y = hills * math.Sin(p.position.X/9) * math.Cos(p.position.Z/7)
		return pose{p.position, look(heading, p.position.Y/8)}
	}
}

// player runs, stops and jumps by keys, and looks about with a mouse that reports whole counts.
func player(d dice) mover {
	p, speed, grip, count, tilt := d.pose(), d.scale(3, 10), min(d.scale(0.15, 2), 1), d.scale(0.0005, 0.003), float64(d.IntN(2))
	var velocity, hand, aim r3.Vec
	var yaw, pitch, keys, running, height, climb float64
	return func() pose {
		if d.every(0.8) {
			keys, running = float64(d.IntN(8)*d.IntN(2))*math.Pi/4, float64(min(d.IntN(4), 1))
		}
		if d.every(0.3) {
			aim = r3.Vec{}
		} else if d.every(0.6) {
			aim = d.vector(d.scale(0.005, 0.2))
		}
		hand = towards(hand, r3.Scale(1+0.3*d.NormFloat64(), aim), 0.5)
		yaw += math.Round(hand.X/count) * count
		pitch = min(max(pitch+math.Round(hand.Y/count/4)*count, -1), 1)
		if height == 0 && d.every(4) {
			climb = 6
		}
		climb -= 18 * dt
		height = max(height+climb*dt, 0)
		velocity = towards(velocity, r3.Scale(running*speed, r3.Vec{X: math.Sin(yaw + keys), Z: math.Cos(yaw + keys)}), grip)
		return pose{r3.Add(p.move(velocity, r3.Vec{}).position, r3.Vec{Y: height}), look(yaw, pitch*tilt)}
	}
}

// shooter is first-person play. Keys accelerate it up to a top speed, as the character controller does,
// and a mouse flicks to a target or sweeps after it. It takes one to four steps a sync.
func shooter(d dice) mover {
	p, speed, grip, count, steps := d.pose(), d.scale(4, 10), d.scale(30, 150), d.scale(0.0005, 0.003), 1+d.IntN(4)
	keysEvery, flicksEvery, reach, quickness := d.scale(0.4, 2), d.scale(0.4, 2), d.scale(0.2, 1), d.scale(4, 14)
	inertia, tremor, tilt, jumps := d.scale(0.005, 0.06), d.between(0.05, 0.35), float64(d.IntN(2)), d.IntN(3) == 0
	var velocity, keys, aim, sweep, hand, view r3.Vec // of aim, sweep, hand and view, X is yaw and Y is pitch
	var height, climb float64
	h := dt / float64(steps)
	return func() pose {
		for range steps {
			if d.every(keysEvery * float64(steps)) {
				angle := float64(d.IntN(8)) * math.Pi / 4
				keys = r3.Scale(speed*float64(min(d.IntN(6), 1)), r3.Vec{X: math.Sin(angle), Z: math.Cos(angle)})
			}
			if d.every(flicksEvery * float64(steps)) {
				aim, sweep = r3.Vec{X: aim.X + reach*d.NormFloat64(), Y: reach / 5 * d.NormFloat64()}, r3.Vec{}
				if d.IntN(4) == 0 {
					sweep.X = 0.5 * d.NormFloat64()
				}
			}
			aim = r3.Add(aim, r3.Scale(h, sweep))
			hand = towards(hand, r3.Scale(quickness*(1+tremor*d.NormFloat64()), r3.Sub(aim, view)), min(h/inertia, 1))
			view.X += math.Round(hand.X*h/count) * count
			view.Y += math.Round(hand.Y*h/count) * count

			want := r3.Rotate(keys, view.X, r3.Vec{Y: 1})
			velocity = towards(velocity, want, min(grip*h/r3.Norm(r3.Sub(want, velocity)), 1))
			p.position = r3.Add(p.position, r3.Scale(h, velocity))
			if jumps && height == 0 && d.every(4*float64(steps)) {
				climb = 9
			}
			climb -= 25 * h
			height = max(height+climb*h, 0)
		}
		return pose{r3.Add(p.position, r3.Vec{Y: height}), look(view.X, view.Y*tilt)}
	}
}

// tracked is a head or a hand seen by a noisy sensor: it sways, bobs and pauses.
func tracked(d dice) mover {
	p, noise, shake, pace := d.pose(), d.scale(0.0002, 0.03), d.scale(0.0002, 0.01), d.between(0.2, 0.5)
	var velocity, spin, goal, twist r3.Vec
	var phase float64
	return func() pose {
		if d.every(1) {
			effort := max(d.between(-0.4, 1), 0.02)
			goal, twist = d.vector(effort), d.vector(1.5*effort)
		}
		velocity = towards(velocity, r3.Add(goal, d.vector(0.1)), 0.15)
		spin = towards(spin, r3.Add(twist, d.vector(0.3)), 0.2)
		phase += pace
		p.move(r3.Add(velocity, r3.Vec{Y: 0.3 * r3.Norm(velocity) * math.Sin(phase)}), spin)
		return pose{r3.Add(p.position, d.vector(noise)), quat.Mul(rotation(d.vector(shake)), p.rotation)}
	}
}

// flyer is smooth on every axis.
func flyer(d dice) mover {
	p, power, agility := d.pose(), d.scale(1, 30), d.scale(0.03, 0.3)
	var velocity, spin, thrust, goal, twist r3.Vec
	return func() pose {
		if d.every(2) {
			goal, twist = d.vector(power), d.vector(0.8)
		}
		thrust, spin = towards(thrust, goal, agility), towards(spin, twist, agility)
		velocity = r3.Add(r3.Scale(0.98, velocity), r3.Scale(dt, thrust))
		return p.move(velocity, spin)
	}
}

// patrol walks straight lines, turns on the spot at once, and waits.
func patrol(d dice) mover {
	p, speed, leg := d.pose(), d.scale(1, 8), d.scale(1, 6)
	var velocity r3.Vec
	return func() pose {
		if d.every(leg) {
			velocity = r3.Vec{}
			if heading := d.between(0, 2*math.Pi); d.IntN(3) > 0 {
				velocity, p.rotation = r3.Vec{X: speed * math.Sin(heading), Z: speed * math.Cos(heading)}, look(heading, 0)
			}
		}
		return p.move(velocity, r3.Vec{})
	}
}

// ball is thrown, bounces, rolls to a stop, and is sometimes put somewhere else.
func ball(d dice) mover {
	p, bounce := d.pose(), d.between(0.3, 0.8)
	p.position.Y = 1
	var velocity, spin r3.Vec
	return func() pose {
		if d.every(5) {
			velocity, spin = d.vector(5), d.vector(3)
		} else if d.every(30) {
			p.position.X += d.between(-100, 100)
		}
		velocity.Y -= 9.8 * dt
		if p.move(velocity, spin); p.position.Y < 0 {
			p.position.Y, velocity.Y = 0, max(-velocity.Y*bounce-0.4, 0)
			velocity, spin = r3.Scale(0.92, velocity), r3.Scale(0.88, spin)
		}
		return p
	}
}

// uneven is other motion sampled on a jittery clock, which sometimes stalls.
func uneven(d dice) mover {
	next, jitter, stalls := []func(dice) mover{player, vehicle, flyer}[d.IntN(3)](d), d.scale(0.02, 0.5), d.scale(0.2, 10)
	to, last := next(), pose{rotation: quat.Number{Real: 1}}
	return func() pose {
		from, share := to, jitter*d.Float64()
		if to = next(); !d.every(stalls) {
			last = blend(from, to, share)
		}
		return last
	}
}

// played is an owner's motion as a timeline plays it: now and then it waits for a late update, and then catches up.
func played(d dice) mover {
	next, stalls := []func(dice) mover{shooter, vehicle}[d.IntN(2)](d), d.scale(2, 15)
	from, to := next(), next()
	var share, waiting, behind float64 // in syncs
	return func() pose {
		if d.every(stalls) {
			waiting = d.scale(0.2, 8)
		}
		pace := 1 - min(waiting, 1)
		waiting = max(waiting-1, 0)
		if pace == 1 && behind > 1 {
			pace = 1.21
		}
		behind += 1 - pace
		for share += pace; share > 1; share-- {
			from, to = to, next()
		}
		return blend(from, to, share)
	}
}

func blend(from, to pose, share float64) pose {
	q := quat.Add(quat.Scale(1-share, from.rotation), quat.Scale(share, to.rotation))
	return pose{towards(from.position, to.position, share), quat.Scale(1/quat.Abs(q), q)}
}

// rounded is other motion that was stored with few digits.
func rounded(d dice) mover {
	next, metres := []func(dice) mover{player, vehicle, flyer, debris}[d.IntN(4)](d), d.scale(0.001, 0.01)
	cut := func(x, unit float64) float64 { return math.Round(x/unit) * unit }
	return func() pose {
		p := next()
		for _, x := range []*float64{&p.position.X, &p.position.Y, &p.position.Z} {
			*x = cut(*x, metres)
		}
		for _, x := range []*float64{&p.rotation.Real, &p.rotation.Imag, &p.rotation.Jmag, &p.rotation.Kmag} {
			*x = cut(*x, metres/20)
		}
		return p
	}
}

// jittery is a random walk under white noise, both far above the precision at times.
func jittery(d dice) mover {
	p, walk, noise := d.pose(), d.scale(0.1, 10), d.scale(0.001, 0.2)
	return func() pose {
		p.move(d.vector(walk), d.vector(walk/4))
		return pose{r3.Add(p.position, d.vector(noise)), quat.Mul(rotation(d.vector(noise/4)), p.rotation)}
	}
}

func record(next mover, syncs int) []pose {
	poses := make([]pose, syncs)
	for i := range poses {
		poses[i] = next()
	}
	return poses
}

// wild is nothing like a game: every scale of speed, leaps across the world, and quaternions that flip their sign.
func wild(d dice) mover {
	p := d.pose()
	var velocity, spin r3.Vec
	return func() pose {
		switch d.IntN(40) {
		case 0:
			p = pose{d.vector(d.scale(1, 1e6)), rotation(d.vector(3))}
		case 1, 2:
			velocity, spin = d.vector(d.scale(1e-4, 1e5)), d.vector(d.scale(1e-3, 100))
		case 3:
			velocity = r3.Vec{}
		case 4:
			spin = r3.Vec{}
		case 5:
			p.rotation = quat.Scale(-1, p.rotation)
		case 6:
			p.rotation = quat.Mul(p.rotation, quat.Number{Jmag: 1})
		}
		return p.move(velocity, spin)
	}
}
