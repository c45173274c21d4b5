package limits_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire/internal/limits"
)

func TestTheProtocolsPageHasTheDefaults(t *testing.T) {
	page, err := os.ReadFile("../../docs/protocol.md")
	if err != nil {
		t.Fatal(err)
	}
	l, _ := limits.New(limits.Settings{})
	kib := func(bytes int) string { return fmt.Sprint(float64(bytes)/1024, " KiB") }
	seconds := func(d time.Duration) string { return fmt.Sprint(d.Seconds(), " s") }
	for name, value := range map[string]any{
		"MessageBytes": kib(l.MessageBytes), "MessagesPerSecond": l.MessagesPerSecond, "BytesPerSecond": kib(l.BytesPerSecond),
		"StringBytes": kib(l.StringBytes), "BlobBytes": kib(l.BlobBytes), "ListLength": l.ListLength,
		"Burst": seconds(l.Burst), "Handshake": seconds(l.Handshake), "Silence": seconds(l.Silence),
	} {
		if row := fmt.Sprintf("| `%s` | %v |", name, value); !strings.Contains(string(page), row) {
			t.Errorf("the page lacks %q", row)
		}
	}
}
