package bot

import (
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/setwire"
	"github.com/umpire/umpire/internal/wire"
)

// sendInputs drives every input with what choose encodes, and predicts nothing.
func (c *Client) sendInputs(choose func(*wire.Type) []byte) {
	c.models = map[string]func() model{}
	for i, input := range c.welcome.Schema.Inputs {
		if input.Set {
			c.sets.players = append(c.sets.players, &blindSet{client: c, input: uint32(i), choose: choose})
			continue
		}
		c.models[input.Name] = func() model {
			return &blindModel{Airborne: true, choose: func() []byte { return choose(input.Args) }}
		}
	}
	for _, e := range c.driven {
		c.replay(e.prediction)
	}
}

// A blindModel stands in for a step function that the client does not have.
type blindModel struct {
	Position r3.Vec
	Airborne bool // always, so that no input is held back as idle
	choose   func() []byte
}

func (m *blindModel) state() any          { return m }
func (m *blindModel) read(*Entity) []byte { return m.choose() }
func (*blindModel) step([]byte)           {}
func (*blindModel) encode() []byte        { return nil }
func (*blindModel) decode([]byte) error   { return nil }

// blindLead is how far past its last sync a blindSet sends inputs. One that is late still counts.
const blindLead = 150 * time.Millisecond

// A blindSet drives the client's members of a set whose step it does not have.
type blindSet struct {
	client *Client
	input  uint32
	choose func(*wire.Type) []byte
	roster []setwire.Role
	sent   uint64 // the tick of the last inputs
}

func (s *blindSet) index() uint32 { return s.input }
func (s *blindSet) restart()      { s.roster, s.sent = nil, 0 }

func (s *blindSet) receive(f setFrame) error {
	if roster, ok := setwire.Roster(f.data); ok {
		s.roster = roster
	}
	return nil
}

func (s *blindSet) advance(time.Duration) {
	c := s.client
	args, last := c.welcome.Schema.Inputs[s.input].Args, c.Tick()+uint64(blindLead.Seconds()*float64(c.welcome.TickRate))+1
	for tick := max(s.sent, c.Tick()) + 1; tick <= last; tick++ {
		for _, role := range s.roster {
			if role.Mine {
				c.stamp(role.Entity, tick, args, s.choose(args))
			}
		}
	}
	s.sent = last
}
