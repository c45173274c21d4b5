package bot

import (
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

var games = game.Internals(host.Door{})

// Internals is how Umpire's own packages run a client. A game cannot call it.
func Internals(_ host.Door, c *Client) host.Client { return controls{c} }

type controls struct{ *Client }

func (c controls) Receive(msg []byte, now time.Duration) error    { return c.handle(msg, now) }
func (c controls) Update(now time.Duration, send func([]byte))    { c.update(now, send) }
func (c controls) KeepAlive(now time.Duration, send func([]byte)) { c.keepAlive(now, send) }
func (c controls) Progress() wire.Progress                        { return c.progress() }
func (c controls) TakeOffer() *wire.Move                          { return c.takeOffer() }
func (c controls) ChangeRoom()                                    { c.changeRoom() }
func (c controls) Drawing() time.Duration                         { return c.clock.drawing }
func (c controls) TellAll()                                       { c.tellAll() }
func (c controls) Leave()                                         { c.left = true }
func (c controls) Disconnect(err error)                           { c.disconnect(err) }
func (c controls) CloseError(code int, reason string) error       { return c.closeError(code, reason) }
func (c controls) SendInputs(choose func(*wire.Type) []byte)      { c.sendInputs(choose) }

func (c controls) Hello(options any, resuming bool) (wire.Hello, error) {
	return c.hello(options.(Options), resuming)
}

func (c controls) InputOf(id ecs.Entity) int {
	if e := c.Entity(id); e != nil && e.prediction != nil {
		return wire.Named(c.welcome.Schema.Inputs, e.prediction.input.Name)
	}
	if held := c.decoder.Copy(id); held != nil && c.wrap(held).member.set != nil {
		return int(c.wrap(held).member.set.index())
	}
	return -1
}
