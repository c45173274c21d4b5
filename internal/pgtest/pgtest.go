// Package pgtest runs a Postgres of its own on loopback, for tests and benchmarks.
package pgtest

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// User is the server's superuser.
const User = "umpire"

// A Server is a running Postgres, with its data in a temporary directory.
type Server struct {
	Addr     string // host:port
	Password string // User's

	bin, dir  string
	owner     owner
	databases atomic.Int32
	janitor   *exec.Cmd
	alive     io.Closer // the janitor's input
}

// Start makes an empty server and waits until it answers. Port 0 picks a free one.
// Settings, such as "fsync=off", are lines for postgresql.conf.
func Start(port int, settings ...string) (*Server, error) {
	s := &Server{Password: rand.Text()}
	var binErr, ownerErr, portErr error
	s.bin, binErr = findPrograms()
	s.owner, ownerErr = findOwner()
	port, portErr = freePort(port)
	if err := errors.Join(binErr, ownerErr, portErr); err != nil {
		return nil, err
	}
	s.Addr = net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	dir, err := os.MkdirTemp("", "umpire-postgres-")
	if err != nil {
		return nil, err
	}
	s.dir = dir
	if err := errors.Join(s.owner.give(dir), s.startJanitor()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	err = s.initialise(append([]string{
		"listen_addresses='127.0.0.1'", "port=" + strconv.Itoa(port), "unix_socket_directories=''", "max_connections=200",
	}, settings...))
	if err == nil {
		err = s.Restart()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// findPrograms looks on PATH, and then for the newest version where Debian keeps them.
func findPrograms() (dir string, err error) {
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return filepath.Dir(path), err
	}
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl") // the pattern is well formed
	if len(found) == 0 {
		return "", errors.New("there is no pg_ctl on PATH or under /usr/lib/postgresql: run internal/tools/install-services.sh")
	}
	return filepath.Dir(slices.MaxFunc(found, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })), nil
}

func freePort(port int) (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// startJanitor leaves a shell that stops the server and removes its data when its input ends, as it does if this process is killed.
func (s *Server) startJanitor() (err error) {
	const script = `trap '' HUP INT TERM; read -r _; "$0" stop -m immediate; cd /; rm -rf "$1"`
	s.janitor = s.command("/bin/sh", "-c", script, filepath.Join(s.bin, "pg_ctl"), s.dir)
	s.alive, err = s.janitor.StdinPipe()
	if err != nil {
		return err
	}
	return s.janitor.Start()
}

func (s *Server) initialise(settings []string) error {
	password := filepath.Join(s.dir, "password")
	if err := errors.Join(os.WriteFile(password, []byte(s.Password), 0o600), s.owner.give(password)); err != nil {
		return err
	}
	if _, err := s.run("initdb", "-U", User, "--pwfile", password, "-A", "scram-sha-256", "-E", "UTF8", "--locale", "C", "--no-sync"); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, "data", "postgresql.conf"), []byte(strings.Join(settings, "\n")+"\n"), 0o600)
}

func (s *Server) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "PGDATA=" + filepath.Join(s.dir, "data"), "PGPASSWORD=" + s.Password}
	s.owner.runs(cmd)
	return cmd
}

func (s *Server) run(program string, args ...string) (string, error) {
	out, err := s.command(filepath.Join(s.bin, program), args...).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, out)
	}
	return strings.TrimSpace(string(out)), nil
}

// SQL runs a script in a database as User, and returns what it selected: a line for each row, with "|" between the columns.
func (s *Server) SQL(database, script string) (string, error) {
	host, port, _ := net.SplitHostPort(s.Addr)
	return s.run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-h", host, "-p", port, "-U", User, "-d", database, "-c", script)
}

// NewDatabase makes an empty database, and returns its URL.
func (s *Server) NewDatabase() (url string, err error) {
	name := fmt.Sprintf("game%d", s.databases.Add(1))
	_, err = s.SQL("postgres", "CREATE DATABASE "+name)
	return fmt.Sprintf("postgres://%s:%s@%s/%s", User, s.Password, s.Addr, name), err
}

// Stop shuts the server down cleanly, and drops its clients.
func (s *Server) Stop() error { return s.stop("fast") }

// Kill ends the server as a crash would, so that it recovers from its log when it next starts.
func (s *Server) Kill() error { return s.stop("immediate") }

func (s *Server) stop(mode string) error {
	_, err := s.run("pg_ctl", "stop", "-m", mode)
	return err
}

// Restart stops the server if it runs, starts it with the same data and port, and waits until it answers.
func (s *Server) Restart() error {
	_ = s.Stop() // it may not be running
	log := filepath.Join(s.dir, "log")
	if _, err := s.run("pg_ctl", "start", "-l", log); err != nil {
		said, _ := os.ReadFile(log)
		return fmt.Errorf("%w\n%s", err, said)
	}
	return nil
}

// Close stops the server and removes its data.
func (s *Server) Close() error { return errors.Join(s.alive.Close(), s.janitor.Wait()) }
