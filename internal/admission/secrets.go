package admission

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// minSecret is the length of the shortest credential that is looked for. A shorter one could be in a name by chance.
const minSecret = 8

// secretNames is host.Join.Secret. An Auth hook may have copied the client's token or cookie into a claim, and a page into an option.
func (c *caller) secretNames() (names []string) {
	authorization := c.header.Get("Authorization")
	secrets := []string{c.hello.Token, c.hello.Guest, authorization[strings.IndexByte(authorization, ' ')+1:]}
	for _, cookie := range (&http.Request{Header: c.header}).Cookies() {
		if len(cookie.Value) >= 2*minSecret { // shorter ones are settings, such as a language
			secrets = append(secrets, cookie.Value)
		}
	}
	secrets = slices.DeleteFunc(secrets, func(s string) bool { return len(s) < minSecret })
	if len(secrets) == 0 {
		return nil
	}
	note := func(name, text string) {
		if slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(text, s) }) {
			names = append(names, name)
		}
	}
	for name, value := range c.identity.Claims {
		note(name, fmt.Sprintf("%s", value)) // which shows bytes as text too
	}
	for name, text := range c.hello.Options {
		note(name, text)
	}
	return names
}
