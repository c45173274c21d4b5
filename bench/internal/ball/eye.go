package ball

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
)

const (
	popSize      = 0.5 // metres
	touchReach   = rules.KartRadius + rules.BallRadius
	softestTouch = 2.0 / tickRate // metres a frame, at which a kart closes on the ball
	answerShare  = 0.25           // of that closing speed, which the ball must gain away from the kart
	longestWait  = tickRate       // frames, after which a touch is unanswered
)

// An eye is shown a ball and a player's kart in each frame, and counts what a player would notice.
// A drawn velocity is the move between the last two frames.
type eye struct {
	pops       int
	speeds     []float64 // of the ball, in m/s
	largestPop float64
	delays     []float64 // in frames, for each touch; an unanswered one counts as longestWait
	unanswered int

	frames     int // since the last cut
	ball, kart track
	touch      *touch // that waits for its answer
}

type track struct{ at, move r3.Vec }

func (t track) next() r3.Vec { return r3.Add(t.at, t.move) }

func (t track) to(at r3.Vec) track { return track{at, r3.Sub(at, t.at)} }

type touch struct {
	frame  int
	away   r3.Vec  // from the kart to the ball
	needed float64 // the ball's move along that, which answers it
}

// cut says that the next frame does not follow from the last, as at a kick-off.
func (e *eye) cut() { e.frames, e.touch = 0, nil }

// see takes a frame, and reports whether the ball popped in it.
func (e *eye) see(ball, kart r3.Vec) (popped bool) {
	e.frames++
	if e.frames > 2 {
		miss := r3.Norm(r3.Sub(ball, e.ball.next()))
		e.largestPop = max(e.largestPop, miss)
		e.speeds = append(e.speeds, tickRate*r3.Norm(e.ball.move))
		popped = miss > popSize
		if popped {
			e.pops++
		}
		e.findTouch(ball, kart)
	}
	e.ball, e.kart = e.ball.to(ball), e.kart.to(kart)
	e.findAnswer()
	return popped
}

// findTouch notes a touch if the two are drawn in contact, or their drawn velocities led there. The second is needed
// because a ball that answers at once has bounced off between two frames.
func (e *eye) findTouch(ball, kart r3.Vec) {
	apart := r3.Sub(e.ball.at, e.kart.at)
	nearest := min(r3.Norm(r3.Sub(ball, kart)), r3.Norm(r3.Sub(e.ball.next(), e.kart.next())))
	if e.touch != nil || r3.Norm(apart) <= touchReach || nearest > touchReach {
		return
	}
	away := r3.Unit(apart)
	if closing := r3.Dot(r3.Sub(e.kart.move, e.ball.move), away); closing >= softestTouch {
		e.touch = &touch{e.frames, away, r3.Dot(e.ball.move, away) + answerShare*closing}
	}
}

func (e *eye) findAnswer() {
	if e.touch == nil {
		return
	}
	waited, answered := e.frames-e.touch.frame, r3.Dot(e.ball.move, e.touch.away) >= e.touch.needed
	if !answered && waited < longestWait {
		return
	}
	if !answered {
		e.unanswered++
	}
	e.delays, e.touch = append(e.delays, float64(waited)), nil
}
