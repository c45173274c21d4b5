package motion

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"
)

const pagePath = "../../docs/codec.md"

func readPage(t *testing.T) string {
	text, err := os.ReadFile(pagePath)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// With -update this writes the tables into the page.
func TestThePageHasTheTables(t *testing.T) {
	var oddsText, weightsText strings.Builder
	for i, level := range odds {
		if i%20 == 0 {
			fmt.Fprintf(&oddsText, "\n%3d:", i)
		}
		fmt.Fprintf(&oddsText, " %2d", level)
	}
	for i, row := range weights {
		if i%4 == 0 {
			fmt.Fprintf(&weightsText, "\n%3d:", i)
		}
		fmt.Fprintf(&weightsText, " %4d", row)
	}
	page := readPage(t)
	for name, want := range map[string]string{"odds": oddsText.String(), "weights": weightsText.String()} {
		block := regexp.MustCompile("\n`" + name + "` has [^`]*```text([^`]*)\n```").FindStringSubmatchIndex(page)
		switch {
		case block == nil:
			t.Fatalf("the page has no table of %s", name)
		case *updateGolden:
			page = page[:block[2]] + want + page[block[3]:]
		case page[block[2]:block[3]] != want:
			t.Errorf("the page's table of %s is not the code's: run this test with -update", name)
		}
	}
	if !*updateGolden {
		return
	}
	if err := os.WriteFile(pagePath, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestThePageHasARealKeyframe(t *testing.T) {
	page := strings.Join(strings.Fields(readPage(t)), " ")
	var track Track
	track.Reset(Precision{Position: 0.01, Rotation: 0.001}, r3.Vec{X: 1}, quat.Number{Real: 1})
	example := fmt.Sprintf("```text % x ```", track.AppendState(nil))
	track.Reset(Precision{Position: 0.01, Rotation: 0.001}, r3.Vec{}, quat.Number{Real: 1})
	for _, want := range []string{example, fmt.Sprintf("The shortest takes %d bytes.", len(track.AppendState(nil)))} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}
