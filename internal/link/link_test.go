package link

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const ms = time.Millisecond

func TestProfilesDelayAndStallAsStated(t *testing.T) {
	for name, p := range Profiles {
		m, again := NewModel(p, 1, 0), NewModel(p, 1, 0)
		var last, jitter time.Duration
		var calm, stalled int
		// Far enough apart that one message seldom waits for another.
		const gap, count = 207 * ms, 50000
		for now := time.Duration(0); now < count*gap; now += gap {
			at := m.Up(now, 10)
			if at < last || at < now+p.Delay || at != again.Up(now, 10) {
				t.Fatalf("%s: sent at %v, it arrives at %v, after one at %v", name, now, at, last)
			}
			if p.Stall > 0 && now >= m.stallStart {
				stalled++
				if at < m.stallEnd+p.Delay {
					t.Fatalf("%s: a message crossed during a stall", name)
				}
			} else if last < now {
				calm, jitter = calm+1, jitter+at-now-p.Delay
			}
			last = at
		}
		if mean := jitter / time.Duration(calm); (mean - p.Jitter).Abs() > p.Jitter/20 {
			t.Errorf("%s: the mean jitter is %v", name, mean)
		}
		if got, want := float64(stalled)/count, p.Stall.Seconds()/(10+p.Stall.Seconds()); math.Abs(got-want) > want/10 {
			t.Errorf("%s: stalled for %.4f of the time, want %.4f", name, got, want)
		}
	}
}

func TestATraceCarriesOnePacketALineAndRepeats(t *testing.T) {
	trace, err := parseTrace("10\n10\n40\n100\n")
	if err != nil {
		t.Fatal(err)
	}
	m := NewModel(Profile{Uplink: trace}, 1, 0)
	const full = packetBytes - headerBytes
	for i, c := range []struct {
		sent    time.Duration
		size    int
		arrives time.Duration
	}{
		{0, 100, 10 * ms}, {0, 100, 10 * ms}, // they share a packet
		{0, full, 10 * ms}, {0, full, 40 * ms},
		{41 * ms, 1, 100 * ms},
		{101 * ms, 3 * packetBytes, 200 * ms},
		{1020 * ms, 1, 1040 * ms}, // chances that went unused are gone
	} {
		if got := m.Up(c.sent, c.size); got != c.arrives {
			t.Errorf("message %d arrives at %v, want %v", i, got, c.arrives)
		}
	}
}

func TestAPipeDeliversInOrderAndClosesLast(t *testing.T) {
	var now time.Duration
	p := NewPipe(NewModel(Profiles["mobile"], 1, 0), func() time.Duration { return now })
	for i := range 100 {
		p.ClientSend([]byte{byte(i)})
	}
	p.ClientClose(4000)
	var got []byte
	for code := 0; code != 4000; now += ms {
		if msg, ok := p.Receive(); ok {
			got = append(got, msg...)
		}
		if c, closed := p.Closed(); closed {
			code = c
		}
	}
	if len(got) != 100 || !slices.IsSorted(got) || now < 75*ms {
		t.Errorf("by %v it got %v", now, got)
	}
}

func TestTraceFilesAsPeopleSaveThem(t *testing.T) {
	load := func(text string) (Profile, error) {
		file := filepath.Join(t.TempDir(), "link.up")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return Load(file)
	}
	for _, text := range []string{"5\n20\n", "5\n20", "\uFEFF5\r\n20\r\n", "5\r20\r", "# uplink\n\n 5 \n\t20 # last\n\n"} {
		if p, err := load(text); err != nil || !slices.Equal(p.Uplink.times, []time.Duration{5 * ms, 20 * ms}) {
			t.Errorf("%q: %+v, %v", text, p.Uplink, err)
		}
	}
	for text, cause := range map[string]string{
		"": "needs a time", "0\n": "needs a time", "5\n4\n": "line 2: 4 is earlier", "5\n1,200\n": `line 2: "1,200"`,
		"-5\n": "line 1", "0.25\n": "whole number of milliseconds", "\xff\xfe5\x00\n\x00": "UTF-8",
	} {
		if _, err := load(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error that says %q", text, err, cause)
		}
	}
	if p, err := Load(" WiFi"); err != nil || p != Profiles["wifi"] {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := Load("wfii"); err == nil || !strings.Contains(err.Error(), "not broadband, wifi, mobile") {
		t.Errorf("got %v", err)
	}
}
