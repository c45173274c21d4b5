package main

import (
	"bufio"
	"context"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/umpire/umpire/internal/servertest"
)

const oldRecording = "../../internal/replay/testdata/format1.umprec"

func TestInspectShowsACopiedFileBehindTheGuards(t *testing.T) {
	const token = "sixteen-letters-or-more"
	t.Setenv("UMPIRE_INSPECT_TOKEN", token)
	ctx, stop := context.WithCancel(t.Context())
	printed, out := io.Pipe()
	cmd := rootCommand()
	cmd.SetArgs([]string{"inspect", oldRecording})
	cmd.SetOut(out)
	ended := make(chan error, 1)
	go func() {
		ended <- cmd.ExecuteContext(ctx)
		out.Close()
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	url := strings.TrimSpace(strings.TrimPrefix(line, "Inspector at "))
	for _, c := range []struct {
		path, token, site string
		want              int
	}{
		{"/api/recordings/format1.umprec/scene", token, "same-origin", 200},
		{"/api/recordings/format1.umprec/scene", "", "same-origin", 401},
		{"/api/recordings", token, "cross-site", 403},
		{"/api/bans", token, "same-origin", 404},
	} {
		if response, _ := servertest.Get(t, url+c.path, "Authorization", "Bearer "+c.token, "Sec-Fetch-Site", c.site); response.StatusCode != c.want {
			t.Errorf("%+v gave %s", c, response.Status)
		}
	}
	stop()
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestInspectSaysWhatItCannotOpen(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "notes"), "no recording")
	for path, want := range map[string]string{dir: "has no file", filepath.Join(dir, "notes"): "not an Umpire recording", filepath.Join(dir, "none"): "none"} {
		if _, err := umpire(t, "inspect", path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}
