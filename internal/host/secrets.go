package host

import (
	"slices"
	"strings"
)

// secretWords mark the name of a claim, an option or a parameter whose text is not to be written down.
var secretWords = []string{"token", "secret", "password", "passwd", "passphrase", "passcode", "credential", "authorization", "cookie", "jwt", "apikey", "privatekey", "accesskey", "sessionkey"}

// SecretName reports whether a name, in whatever case and with whatever separators, says that its text is a secret.
func SecretName(name string) bool {
	name = strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) })
}

// SecretText reports whether a text holds a JSON Web Token, whatever its name.
func SecretText(text string) bool {
	_, rest, found := strings.Cut(text, "eyJ")
	return found && strings.Count(rest, ".") >= 2
}
