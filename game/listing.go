package game

// Invite returns the code by which clients join the room, even if it is private.
func (r *Room) Invite() string { return r.host.Invite }

// SetLocked stops new players from joining, or allows them again. Spectators still may, and dropped players resume.
func (r *Room) SetLocked(locked bool) {
	if r.status.Locked != locked {
		r.status.Locked = locked
		r.status.Version++
	}
}

// SetPrivate keeps the room out of listings and matchmaking, or puts it back.
func (r *Room) SetPrivate(private bool) {
	if r.status.Private != private {
		r.status.Private = private
		r.status.Version++
	}
}

// Metadata returns one of the room's public labels. A room starts with the
// filter of the client that caused it to be made, which is unchecked text.
func (r *Room) Metadata(key string) string { return r.status.Metadata[key] }

// SetMetadata sets a label that listings show and filters match. An empty value removes it.
func (r *Room) SetMetadata(key, value string) {
	if r.status.Metadata[key] == value {
		return
	}
	if r.status.Metadata[key] = value; value == "" {
		delete(r.status.Metadata, key)
	}
	r.status.Version++
}
