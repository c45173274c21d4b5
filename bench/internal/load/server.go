package load

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/umpire/umpire/bench/internal/workload"
)

const serverPackage = "github.com/umpire/umpire/bench/server"

// A server is the process under test.
type server struct {
	address  string
	process  *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
}

// startServer builds the server in a folder and runs it.
func startServer(folder string, w workload.Workload, profile string) (*server, error) {
	binary := filepath.Join(folder, "server")
	build := exec.Command("go", "build", "-o", binary)
	if profile != "" {
		build.Args = append(build.Args, "-tags", "profile")
	}
	build.Args = append(build.Args, serverPackage)
	if out, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building the server, which needs Go and Umpire's module as the working directory: %w\n%s", err, out)
	}

	description, _ := json.Marshal(w) // plain data, which cannot fail
	process := exec.Command(binary, string(description))
	process.Env = []string{"CPU_PROFILE=" + profile} // and no GOGC or the like from outside
	process.Stderr = os.Stderr
	requests, inErr := process.StdinPipe()
	replies, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	s := &server{process: process, requests: requests, replies: json.NewDecoder(replies)}
	if err := s.replies.Decode(&s.address); err != nil {
		s.stop()
		return nil, fmt.Errorf("the server did not start: %w", err)
	}
	return s, nil
}

func (s *server) ask(request string, reply any) error {
	_, err := fmt.Fprintln(s.requests, request)
	if err == nil {
		err = s.replies.Decode(reply)
	}
	if err != nil {
		return fmt.Errorf("the server did not answer %q: %w", request, err)
	}
	return nil
}

func (s *server) stop() {
	_ = s.process.Process.Kill() // it may have ended already
	_ = s.process.Wait()         // which reports the kill
}
