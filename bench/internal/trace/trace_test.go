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
		"old Mac":        strings.ReplaceAll(clean, "\n", "\r"),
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

func TestAHashStartsANameOrAComment(t *testing.T) {
	const named = "entity,sync,x,y,z,qx,qy,qz,qw\n# it's \"a comment, isn't it\n#1,0,0,0,0,0,0,0,1\nb,0,0,0,0,0,0,0,1\n#1,1,5,0,0,0,0,0,1\n"
	for text, want := range map[string]string{
		named: "2 entities, 3 rows",
		header + "0,#1,0,0,0,0,0,0,1\n#1,a,0,0,0,0,0,0,1\n1,#1,0,0,0,0,0,0,1":      "1 entities, 2 rows",
		"tint," + header + "#f00,0,a,0,0,0,0,0,0,1\n#0f0,1,a,0,0,0,0,0,0,1\n# end": "1 entities, 2 rows",
		"t," + header + "0,0,a,0,0,0,0,0,0,1\n#0.1,1,a,0,0,0,0,0,0,1":              `line 3: "#0.1" may start a row or a comment`,
		named + "# b,1,0,0,0,0,0,0,1":                                              `line 6: "# b" may start a row or a comment`,
		named + "#1,n/a,0,0,0,0,0,0,1":                                             `line 6: sync is "n/a"`,
		named + "#1,2,0,0":                                                         "line 6: found 4 fields",
		named + "# c,1,0,0,0,0,0,0,1":                                              `line 6: "# c" may start a row or a comment`,
		named + "# recorded on Dec 3, 2026":                                        "2 entities, 3 rows",
		named + "#recorded on Dec 3, 2026":                                         "line 6: found 2 fields, but the header has 9 (a name may start with #",
	} {
		read, err := Read(strings.NewReader(text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%d entities, %d rows", read.entities, len(slices.Concat(read.syncs...)))
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestTheFileShowsWhatACommaMeans(t *testing.T) {
	for _, c := range []struct{ separator, x, laterY, laterW, want string }{
		{"\t", "1,200", "0.5", "1", "1200 m"},
		{"\t", "1,200", "0,5", "1", "1.2 m"},
		{"\t", "1,200", "0", "1,000", "1.2 m"},
		{"\t", "1,200", "1,000,000", "1", "1200 m"},
		{"\t", "-1,200.25", "0", "1", "-1200.25 m"},
		{";", "1.200", "0,5", "1", "1200 m"},
		{";", "1.200,5", "0", "1", "1200.5 m"},
		{";", "\u22121\u00A0200,5", "0", "1", "-1200.5 m"},
		{",", "1.200", "0", "1", "1.2 m"},
		{",", `"1,200"`, "0.5", "1", "1200 m"},
		{"\t", "1,200", "0", "1", `line 2: x is "1,200": its mark may be for thousands or for decimals`},
		{";", "1.200", "2.500", "1", `line 2: x is "1.200": its mark may be`},
		{"\t", "1,25", "0.5", "1", `line 3: y is "0.5": line 2 shows that the decimal mark is ","`},
		{"\t", "1,20,0", "0.5", "1", `line 2: x is "1,20,0": line 3 shows that the decimal mark is "."`},
		{"\t", "1 200,5", "0", "1", "1200.5 m"},
		{";", "1'200.5", "0", "1", "1200.5 m"},
		{"\t", "1 20", "0", "1", `line 2: x is "1 20": want a finite number`},
	} {
		text := fmt.Sprintf(strings.ReplaceAll(header+"0,a,%s,0,0,0,0,0,1\n1,a,0,%s,0,0,0,0,%s", ",", c.separator), c.x, c.laterY, c.laterW)
		read, err := Read(strings.NewReader(text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(read.syncs[0][0].position.X, " m")
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%q: got %s, want %s", text, got, c.want)
		}
	}
}
