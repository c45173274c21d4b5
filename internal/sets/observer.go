package sets

import (
	"bytes"

	"github.com/umpire/umpire/internal/wire"
)

// tellObserver shows a test's oracle the inputs that the step has just had.
func (s *Set[I, S]) tellObserver() {
	if s.Observer == nil {
		return
	}
	args := s.room.Schema().Inputs[s.index].Args
	nothing := wire.Encode(nil, args, new(I))
	for i, m := range s.playing {
		input := wire.Encode(nil, args, &s.tick.Members[i].Input)
		pressed := !bytes.Equal(input, nothing)
		if m.altered {
			input = nil
		}
		s.Observer.Stepped(m.entity, pressed, input)
	}
}
