package game

// KeepRecording has the room's last minutes written to a file within a second, as after a player's report, on a server
// that records only those. The reason goes in the log and the file. It does nothing on other servers.
func (r *Room) KeepRecording(reason string) {
	if r.host.Recorder != nil {
		r.host.Recorder.Keep(reason)
	}
}

// RecordingID returns the id in the names of the room's recordings, or "" if the server records nothing.
func (r *Room) RecordingID() string {
	if r.host.Recorder == nil {
		return ""
	}
	return r.host.Recorder.ID()
}
