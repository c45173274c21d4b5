package fault

import (
	"bytes"
	"encoding/json"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const forgery = "no such item\n2030/01/01 INFO forged\r\x1b[2K"

func guilty() {
	var scores map[string]int
	scores["ann"]++ //nolint:staticcheck // the fault
}

func fail(to *slog.Logger) {
	defer func() {
		_ = recover()
		Log(to, "the room panicked", forgery)
	}()
	guilty()
}

func TestThePlainLogGetsAStackOfSeveralLinesAndNoForgedOne(t *testing.T) {
	var text bytes.Buffer
	defer log.SetOutput(log.Writer())
	log.SetOutput(&text)
	fail(slog.With("room", "abc"))
	want := regexp.MustCompile(`^.* ERROR the room panicked room=abc panic="no such item\\n.*"\n\t\S+\.guilty\n\t\t.*fault_test.go:\d+\n(\t.*\n)+$`)
	if !want.Match(text.Bytes()) || strings.ContainsAny(text.String(), "\r\x1b") {
		t.Errorf("the log is:\n%s", &text)
	}
}

func TestAStructuredLogGetsOneRecord(t *testing.T) {
	var text bytes.Buffer
	fail(slog.New(slog.NewJSONHandler(&text, nil)))
	var record struct{ Panic, Stack string }
	if err := json.Unmarshal(text.Bytes(), &record); err != nil || record.Panic != forgery || !strings.Contains(record.Stack, ".guilty\n") {
		t.Errorf("the log is %s: %v", &text, err)
	}
}

func TestDevIsToldWhateverTheLog(t *testing.T) {
	file := filepath.Join(t.TempDir(), "faults")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(Variable, file)
	fail(slog.New(slog.DiscardHandler))
	text, _ := os.ReadFile(file)
	var report Report
	if err := json.Unmarshal(text, &report); err != nil || report.Cause != forgery || !strings.HasSuffix(report.Stack[0].Function, ".guilty") {
		t.Errorf("the report is %s: %v", text, err)
	}
}

func spin(started, stop *atomic.Bool) {
	started.Store(true)
	for !stop.Load() {
	}
}

func TestALoopIsFoundAmongOtherRoomsAndItsOwnGoroutines(t *testing.T) {
	var started, stop atomic.Bool
	defer stop.Store(true)
	go Run("ab", func() { <-t.Context().Done() })
	go Run("a", func() {
		for range 3 {
			go func() { <-t.Context().Done() }()
		}
		spin(&started, &stop)
	})
	for !started.Load() {
		runtime.Gosched()
	}
	all := Snapshot()
	stack := all.Stack("a")
	if !slices.ContainsFunc(stack, func(f Frame) bool { return strings.HasSuffix(f.Function, ".spin") }) || all.Stack("b") != nil {
		t.Errorf("the stack is %v", stack)
	}
}
