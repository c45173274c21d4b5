package admission

import (
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxInvite is how many bytes a client may send as an invite, which may be a whole link.
const maxInvite = 2 << 10

var (
	inviteInLink = regexp.MustCompile(`(?i)[?&#]invite=([^&#\s]*)`)
	notInACode   = regexp.MustCompile(`[^0-9A-Z]`)
	inviteSlips  = strings.NewReplacer("O", "0", "I", "1", "L", "1")
)

// cleanInvite returns the code in what a player typed or pasted. Only letters
// and digits count, in any case or width, and look-alike letters are forgiven.
func cleanInvite(typed string) string {
	if link := inviteInLink.FindStringSubmatch(typed); link != nil {
		typed, _ = url.QueryUnescape(link[1]) // a broken escape leaves no code
	}
	return inviteSlips.Replace(notInACode.ReplaceAllString(strings.ToUpper(norm.NFKC.String(typed)), ""))
}
