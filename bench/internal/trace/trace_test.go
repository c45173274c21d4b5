package trace

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/umpire/umpire/components"
)

const header = "sync,entity,x,y,z,qx,qy,qz,qw\n"

var precision = components.Precision{Position: 0.01, Rotation: 0.001}

// circles writes three entities over 90 syncs, without the rows that absent names.
func circles(absent func(sync, entity int) bool) (rows []string) {
	for sync := range 90 {
		for entity := range 3 {
			if sin, cos := math.Sincos(float64(sync*(entity+1)) / 20); absent == nil || !absent(sync, entity) {
				rows = append(rows, fmt.Sprintf("%d,e%d,%.5f,1.5,%.5f,0,%.6f,0,%.6f\n", sync, entity, 9*sin, 9*cos, sin, cos))
			}
		}
	}
	return rows
}

func play(text string) (Result, error) {
	t, err := Read(strings.NewReader(text))
	if err != nil {
		return Result{}, err
	}
	return t.Play(precision)
}

func mustPlay(t *testing.T, text string) Result {
	t.Helper()
	r, err := play(text)
	if err != nil {
		t.Fatal(err)
	}
	if r.PositionError > precision.Position/2 || r.PositionError < precision.Position/4 || r.RotationError > precision.Rotation/2 || r.RotationError == 0 {
		t.Errorf("the errors are %v and %v, want just under half of %v", r.PositionError, r.RotationError, precision)
	}
	return r
}

func TestFormsOfOneTraceAgree(t *testing.T) {
	rows := circles(nil)
	clean := header + strings.Join(rows, "")
	want := mustPlay(t, clean)
	if want.Entities != 3 || want.Syncs != 90 || want.Transforms != 3*89 || want.Bytes < 89 {
		t.Fatalf("got %+v", want)
	}
	slices.SortStableFunc(rows, func(a, b string) int { return strings.Compare(strings.Split(a, ",")[1], strings.Split(b, ",")[1]) })
	for name, text := range map[string]string{
		"by entity":      header + strings.Join(rows, ""),
		"Windows":        "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"decimal commas": strings.NewReplacer(",", ";", ".", ",").Replace(clean),
		"tabs, capitals": strings.ToUpper(strings.ReplaceAll(clean, ",", "\t")),
		"title, padding": "A walk\n\n" + strings.ReplaceAll(clean, ",", " , ") + ",,,\n# the end",
		"another column": "t," + strings.TrimSuffix(strings.ReplaceAll(clean, "\n", "\n0,"), "0,"),
	} {
		if got, err := play(text); err != nil || got != want {
			t.Errorf("%s: got %+v and %v, want %+v", name, got, err, want)
		}
	}
}

func TestEntitiesComeAndGoAndSyncsAreMissing(t *testing.T) {
	rows := circles(func(sync, entity int) bool {
		return sync/10 == 4 || entity == 0 && sync < 5 || entity == 1 && sync%20 == 7
	})
	got, whole := mustPlay(t, header+strings.Join(rows, "")), mustPlay(t, header+strings.Join(circles(nil), ""))
	if got.Syncs != 80 || got.MissingSyncs != 10 || got.Transforms != len(rows)-2 || got.BytesPerTransform <= whole.BytesPerTransform {
		t.Errorf("got %+v, and with every row %+v", got, whole)
	}
}

func TestAFaultNamesItsLine(t *testing.T) {
	const start = "Title\n" + header + "0,a,0,0,0,0,0,0,1\n\n"
	for text, want := range map[string]string{
		start + "1,a,NaN,0,0,0,0,0,1":                  `line 5: x is "NaN"`,
		start + "1,a,0,,0,0,0,0,1":                     "line 5: y is empty",
		start + "1,a,0,0,0,0,0,1":                      "line 5: found 8 fields",
		start + "1,a,0,5,0,0,0,0,0,1":                  "line 5: found 10 fields",
		start + "0.033,a,0,0,0,0,0,0,1":                "line 5: sync is 0.033",
		start + "1,a,0,0,0,0,90,0,1":                   "line 5: qx, qy, qz and qw have length 90",
		start + "1,a,1e12,0,0,0,0,0,1":                 "line 5: the position arrived as",
		start + `1,"a,0,0,0,0,0,0,1`:                   "line 5: ",
		start + "0,a,0,0,0,0,0,0,1\n1,a,0,0,0,0,0,0,1": "line 5: this entity already has a row for sync 0, on line 3",
		start:                      "want at least 2",
		"Title\nsync,entity,x,y,z": "line 2: want the header",
		"\xff\xfes\x00y\x00":       "line 1 is not UTF-8",
	} {
		if _, err := play(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
