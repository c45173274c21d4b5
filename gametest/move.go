package gametest

import (
	"slices"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/internal/crossing"
	"github.com/umpire/umpire/internal/wire"
)

// A secondLink is a client's way to a seat that it was offered.
type secondLink struct {
	*crossing.Crossing
	to   *Server
	pipe *line // nil between two tries
}

// takeOffer opens a second link if the client has just been offered a seat.
func (v *visit) takeOffer() {
	if offer := v.client.controls.TakeOffer(); offer != nil && (v.crossing == nil || *v.offered != *offer) {
		v.cross(*offer)
	}
}

func (v *visit) cross(offer wire.Move) {
	v.stopCrossing(wire.CloseLost)
	v.offered, v.stranded = &offer, nil
	v.crossing = &secondLink{Crossing: crossing.New(offer, v.client.stage.now())}
	v.dialSecond()
}

func (v *visit) dialSecond() {
	x := v.crossing
	x.to = v.at
	if x.Offer.URL != "" {
		x.to = v.home.world.serverAt(x.Offer.URL)
	}
	hello := x.Offer.Hello()
	hello.Guest = v.client.GuestKey()
	var err error
	x.pipe, err = v.open(x.to, hello)
	if err != nil {
		v.loseSecond(wire.CloseLost, err.Error())
	}
}

func (v *visit) loseSecond(code int, reason string) {
	x := v.crossing
	x.pipe = nil
	if !x.Lose(code, reason, v.client.stage.now()) {
		v.crossing, v.stranded = nil, &bot.Error{Code: x.Code, Message: x.Reason}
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
	switch pipe := v.crossing.pipe; {
	case pipe == nil:
	case code == wire.CloseLeft:
		pipe.ClientClose(code)
	default:
		pipe.Cut(code)
	}
	v.crossing = nil
}

// readSecond takes what has come on the second link, up to its welcome, or opens the next if that is due.
func (v *visit) readSecond() {
	x, now := v.crossing, v.client.stage.now()
	if x.pipe == nil {
		if now >= x.Due {
			v.dialSecond()
		}
		return
	}
	for x.Welcome == nil {
		msg, _, ok := x.pipe.ClientReceive()
		if !ok {
			break
		}
		x.Hear(msg, now)
	}
	if code, reason, closed := x.pipe.ClientClosed(); closed && x.Welcome == nil {
		v.loseSecond(code, reason)
	}
}

// tendCrossing reads the second link, and changes over once it has a welcome and the first has closed.
// It reports whether the first link's end, if it has come, is no longer what the client goes by.
func (v *visit) tendCrossing() (between bool) {
	if v.crossing != nil {
		v.readSecond()
	}
	c, x := v.client, v.crossing
	code, _, ended := c.pipe.ClientClosed()
	switch {
	case x == nil && ended && code == wire.CloseMoved && v.stranded != nil: // the move ended the old seat, and gave no other
		c.Err = v.stranded
		c.controls.Disconnect(c.Err)
		return true
	case x == nil:
		return false
	case x.Welcome == nil:
		return ended
	case !ended && c.stage.now() < x.Due:
		return false
	}
	c.pipe.ClientClose(wire.CloseLeft)
	c.controls.ChangeRoom()
	c.ForgetTold()
	v.crossing, v.at, c.pipe, c.Err = nil, x.to, x.pipe, nil
	c.receive(x.Welcome, c.stage.now())
	return true
}

// catchUp takes the seat that a move led to while the link was down.
func (v *visit) catchUp() {
	c := v.client
	c.Err = nil
	v.cross(*v.offered)
	v.at.Until(joinLimit, func() bool { return c.Joined() || c.Err != nil })
}
