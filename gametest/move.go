package gametest

import (
	"slices"
	"time"

	"github.com/umpire/umpire/internal/wire"
)

// A crossing is a client's second link, to a seat that it was offered.
type crossing struct {
	offer   wire.Move
	to      *Server
	pipe    *line
	welcome []byte        // nil until it has come
	due     time.Duration // when to stop waiting for the old room's close, once it has
}

// takeOffer opens a second link if the client has just been offered a seat.
func (v *visit) takeOffer() {
	if offer := v.client.controls.TakeOffer(); offer != nil && (v.crossing == nil || v.crossing.offer != *offer) {
		v.cross(*offer)
	}
}

func (v *visit) cross(offer wire.Move) {
	v.stopCrossing(wire.CloseLost)
	to := v.at
	if offer.URL != "" {
		to = v.home.world.serverAt(offer.URL)
	}
	v.offered = &offer
	if pipe, err := v.open(to, offer.Hello()); err == nil {
		v.crossing = &crossing{offer: offer, to: to, pipe: pipe}
	}
}

func (w *world) serverAt(url string) *Server {
	return w.servers[slices.IndexFunc(w.servers, func(s *Server) bool { return s.url == url })]
}

// stopCrossing gives up the second link, if there is one. The visit may be nil.
func (v *visit) stopCrossing(code int) {
	if v == nil || v.crossing == nil {
		return
	}
	if code == wire.CloseLeft {
		v.crossing.pipe.ClientClose(code)
	} else {
		v.crossing.pipe.Cut(code)
	}
	v.crossing = nil
}

// tendCrossing reads the second link, and changes over once it has a welcome and the
// first has closed. It reports whether the client has only the second link to wait for.
func (v *visit) tendCrossing() (between bool) {
	c, x := v.client, v.crossing
	if x == nil {
		return false
	}
	for x.welcome == nil {
		msg, _, ok := x.pipe.ClientReceive()
		if !ok {
			break
		}
		if msg[0] == wire.KindWelcome {
			x.welcome, x.due = slices.Clone(msg), c.stage.now()+wire.MoveLinger
		}
	}
	_, _, refused := x.pipe.ClientClosed()
	_, _, ended := c.pipe.ClientClosed()
	switch {
	case x.welcome == nil && refused:
		v.crossing = nil
		return false
	case x.welcome == nil:
		return ended
	case !ended && c.stage.now() < x.due:
		return false
	}
	c.pipe.ClientClose(wire.CloseLeft)
	c.controls.ChangeRoom()
	v.crossing, v.at, c.pipe, c.Err = nil, x.to, x.pipe, nil
	c.receive(x.welcome, c.stage.now())
	return true
}

// catchUp takes the seat that a move led to while the link was down.
func (v *visit) catchUp() {
	c, why := v.client, v.client.Err
	c.Err = nil
	v.cross(*v.offered)
	v.at.Until(joinLimit, func() bool { return c.Joined() || c.Err != nil })
	if c.Err != nil {
		c.Err = why
	}
}
