package archive

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// finished records a room of about 10 kB, and returns its file's name.
func finished(a *Archive) string {
	r := begin(a)
	r.play(1, 10_000)
	r.end()
	time.Sleep(time.Second)
	names, _ := a.Names(r.id)
	return names[0]
}

func TestAHeldFileOutlastsOthersButNotItsAge(t *testing.T) {
	config := Config{Dir: t.TempDir(), MaxBytes: 60_000, MaxAge: time.Hour}
	run(t, config, func(t *testing.T, a *Archive) {
		var held []string
		for range 3 { // of which two fit in half of the retention
			held = append(held, finished(a))
			if err := a.Hold(held[len(held)-1]); err != nil {
				t.Fatal(err)
			}
		}
		for range 10 {
			finished(a)
		}
		files := a.List()
		if len(files) != 5 || files[0].Name != held[1] || files[1].Name != held[2] || !files[0].Held || files[2].Held {
			t.Errorf("with %v held, the files are %v", held, files)
		}
		for _, f := range a.List() { // a sweep takes their times from the real clock
			if err := os.Chtimes(filepath.Join(config.Dir, f.Name), time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(2 * sweepGap)
		if left, _ := os.ReadDir(config.Dir); len(left) > 0 {
			t.Errorf("past MaxAge, %v are left", left)
		}
	})
}

func TestAHoldOutlastsTheServer(t *testing.T) {
	config := Config{Dir: t.TempDir(), MaxBytes: 60_000}
	var held string
	run(t, config, func(t *testing.T, a *Archive) {
		held = finished(a)
		if err := a.Hold(held); err != nil {
			t.Fatal(err)
		}
	})
	run(t, config, func(t *testing.T, a *Archive) {
		for range 10 {
			finished(a)
		}
		if !slices.ContainsFunc(a.List(), func(f File) bool { return f.Name == held && f.Held }) {
			t.Errorf("%s is not among %v", held, a.List())
		}
	})
}
