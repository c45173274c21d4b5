package components

// SpeedLimit bounds how fast an owner moves an entity, in metres a second. A
// zero field takes its default. Attach it as scripts.SpeedLimit; change it
// later through the component.
type SpeedLimit struct {
	// Max is the horizontal limit against the client's own time, on each move. Default 8.
	Max float64
	// ServerMax is the horizontal limit against the server's time, at each sync
	// frame. The margin over Max is how fast a backlog clears. Default 1.25 times Max.
	ServerMax float64
	// Up and Down are the vertical limits against the client's time. Against
	// the server's they have ServerMax's margin. Defaults 12 and 55.
	Up, Down float64
}
