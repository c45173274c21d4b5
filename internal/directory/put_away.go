package directory

// putAwayTopic tells other servers that a room waits in the store. It may be missed, so the store has the last word.
const putAwayTopic = "put away"

// TellPutAway has the other servers look in the store now. It never waits for a network.
func (m *Member) TellPutAway() {
	_ = m.relay.sendToOthers(putAwayTopic, nil) // they will look anyway, a little later
}

// OnPutAway has f called when another server has put a room away. It must not block.
func (m *Member) OnPutAway(f func()) (cancel func()) {
	return m.relay.subscribeToOthers(putAwayTopic, func([]byte) { f() })
}
