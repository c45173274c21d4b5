package admission

// A guest is a client with no account. The zero value is one who lasts for one seat.
type guest struct {
	id string // of a guest who stays
}

// user returns the client's account, or the id of a guest who stays, or "".
func (c *caller) user() string {
	if c.identity.User != "" {
		return c.identity.User
	}
	return c.guest.id
}
