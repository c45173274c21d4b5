// Package net is Umpire's WebSocket transport: the upgrade, the origin check,
// limits, liveness and closing. Game authors do not need to import it.
//
// An HTTP handler calls [Upgrader.Upgrade] and [Socket.ReadFirst], hands the
// socket to a room and returns. The room's goroutine calls [Poller.Add], and on
// each tick [Poller.Poll], then [Socket.Receive] and [Socket.Send] as it likes,
// then [Poller.Flush]. None of the room's calls blocks.
//
// On Linux a plain TCP connection leaves Go's own poller, and the tick reads
// and writes it with no goroutine of its own. Any other connection (TLS, one
// wrapped by a listener, another system) gets a reader and a writer goroutine,
// as does every socket while it closes. Only the moving of bytes differs.
//
// gorilla/websocket does the handshake, answers pings and close frames, writes
// control frames and judges malformed ones. It runs over a shim, since it takes
// any read error as final and so cannot be given part of a frame. Well-formed
// data frames and pongs go round it, because it allocates for every message
// that it reads, and for every one that it writes that outgrows its buffer; see
// BenchmarkDecode and BenchmarkEncode.
package net
