package honest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestASeededSearchFindsNoHarm(t *testing.T) {
	const runs = 200
	result := Search(1, func(done int) bool { return done < runs }, 1)
	for _, failure := range result.Failures {
		t.Errorf("%s, in %d runs: go run ./bench honest -replay '%v'", failure.Fault, failure.Runs, failure.Cases[0])
	}
	if result.PastGrace == 0 || result.Judged < result.Moved/2 {
		t.Errorf("the search met no outage, or judged too little: %+v", result.Outcome)
	}
}

// Each line of the file is a name and a case that once failed, as the search printed it.
func TestWhatTheSearchHasFoundDoesNoHarm(t *testing.T) {
	text, err := os.ReadFile("testdata/found.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		name, found, _ := strings.Cut(line, ": ")
		t.Run(name, func(t *testing.T) {
			var c Case
			if err := json.Unmarshal([]byte(found), &c); err != nil {
				t.Fatal(err)
			}
			if outcome, err := Run(c, nil); err != nil || len(outcome.Faults()) > 0 {
				t.Errorf("%q, %v: %+v", outcome.Faults(), err, outcome)
			}
		})
	}
}
