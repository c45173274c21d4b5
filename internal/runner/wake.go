package runner

import "time"

// WakeRate is how many times a second, at most, a slow room wakes between its ticks.
const WakeRate = 60

// Nudge tells a slow room that there is something for it to take or to read. Any goroutine may call it.
func (r *Room) Nudge() {
	select {
	case r.nudged <- struct{}{}:
	default:
	}
}

// doze waits for a clock's next tick, and wakes the room whenever it is nudged. It wakes only as
// one of WakeRate frames ends, counted from epoch. So no flood can make it spin, and rooms wake together.
func (r *Room) doze(clock *Clock, epoch time.Time, alarm *time.Timer) {
	for r.Ending() == nil {
		alarm.Reset(clock.wait(time.Since(epoch)))
		select {
		case <-alarm.C:
			return
		case <-r.nudged:
		}
		now := time.Since(epoch)
		frames := NewClock(WakeRate, now)
		if clock.wait(now) <= frames.wait(now) {
			return
		}
		time.Sleep(frames.wait(now))
		r.Wake()
	}
}

// Wake is a turn between two ticks. A slow room takes its inputs and its clients' calls, and sends what
// came of them, while no time passes for the game. Any other room does nothing, and nor does a paused one.
func (r *Room) Wake() {
	if r.config.Type.Prompt && !r.paused.Load() && r.Ending() == nil {
		r.wake()
	}
	if why := r.Ending(); why != nil {
		r.Close(why)
	}
}

func (r *Room) wake() {
	defer r.failOnPanic()
	select {
	case <-r.nudged: // this turn answers it
	default:
	}
	r.probe.Time("(posted)", r.takeInputs)
	if r.Ending() == nil {
		r.play(r.game.Wake)
	}
}
