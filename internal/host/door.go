package host

import (
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

// A Door is the argument of the Internals of umpire, game and bot. No other
// module can name it, which marks them as unsupported.
type Door struct{ _ struct{} }

// A Client is a bot.Client's controls, for whoever gives it a link and a clock.
type Client interface {
	// Receive applies one of the server's messages, which arrived at a time on the
	// client's own clock. After an error the connection is of no further use.
	Receive(msg []byte, now time.Duration) error
	// Update runs the steps that are due, and sends what is ready.
	Update(now time.Duration, send func([]byte))
	// KeepAlive takes the place of Update between frames. It acknowledges syncs, and runs no step.
	KeepAlive(now time.Duration, send func([]byte))
	// TellAll tells the game of all that has arrived, though it is not yet drawn.
	TellAll()
	// Drawing returns the server time of the last frame, which may be past the newest sync.
	Drawing() time.Duration
	// Leave says that the client is giving up its seat, so that no callback runs again.
	Leave()
	// CloseError returns the *bot.Error for the server's close of the connection.
	CloseError(code int, reason string) error
	// Disconnect says that the connection has gone. Calls that wait for an answer fail with err, if it is final.
	Disconnect(err error)
	// TakeOffer returns a seat in another room that the server has offered since the last call, or nil.
	TakeOffer() *wire.Move
	// ChangeRoom forgets the old room. The next message must be the new one's welcome.
	ChangeRoom()
	// Progress returns what the hello of a resume should say.
	Progress() wire.Progress
	// Hello returns the first message of a join or a resume. Options is a bot.Options.
	Hello(options any, resuming bool) (wire.Hello, error)
	// Overhear has tell hear of each entity that the client holds, and then of each that a sync names, with the route.
	Overhear(tell func(e ecs.Entity, route, name string))
	// NoteCall says which RPC a call of some number is to, when a test has sent it, so that its reply is overheard too.
	NoteCall(number uint64, rpc uint32)
	// InputOf returns the index of the input that drives one of the client's entities, or -1.
	InputOf(ecs.Entity) int
	// SendInputs has a joined client send, in each step, what choose encodes for each of its
	// driven entities. It predicts nothing, so it needs none of the game's code.
	SendInputs(choose func(input *wire.Type) []byte)
}
