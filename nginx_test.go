//go:build services

package umpire_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/internal/servertest"
	"github.com/umpire/umpire/internal/wire"
)

const proxyReadTimeout = time.Second

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log access.log;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	proxy_read_timeout %dms;
	%s
}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type proxy struct {
	url, dir string
	dialer   websocket.Dialer
}

// startNginx puts the set-up that docs/deploying.md gives, with all of its locations, in front of a server's URL.
func startNginx(t *testing.T, behind string) proxy {
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and its port
	borrowed.Close()
	addr, dir, roots := borrowed.Listener.Addr().String(), t.TempDir(), x509.NewCertPool()
	roots.AddCert(borrowed.Certificate())

	documented := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindAllStringSubmatch(string(must(os.ReadFile("docs/deploying.md"))), 2)
	file := strings.Replace(documented[0][1], "location / ", documented[1][1]+"location / ", 1)
	site := strings.NewReplacer("listen 443", "listen "+addr, "/etc/ssl/game/", "", "http://127.0.0.1:8080", behind)
	for name, content := range map[string][]byte{
		"nginx.conf":    fmt.Appendf(nil, nginxConfig, proxyReadTimeout.Milliseconds(), site.Replace(file)),
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}),
		"privkey.pem":   pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey))}),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	binary, err := exec.LookPath("nginx")
	if err != nil {
		binary = "/usr/sbin/nginx" // Debian's, which is not on an ordinary user's PATH
	}
	nginx := exec.Command(binary, "-e", "stderr", "-p", dir, "-c", "nginx.conf")
	nginx.Stderr = t.Output()
	if err := nginx.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = nginx.Process.Signal(syscall.SIGTERM)
		_ = nginx.Wait()
	})
	servertest.Eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	p := proxy{url: "https://" + addr + umpire.Mount, dir: dir, dialer: servertest.Dialer}
	p.dialer.TLSClientConfig = &tls.Config{RootCAs: roots}
	// From an address that is not the proxy's own.
	p.dialer.NetDialContext = (&net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 2)}}).DialContext
	return p
}

func TestUnderAPrefixThatNginxStripsOrKeeps(t *testing.T) {
	t.Setenv("PATH_PREFIX", "arcade/gems/")
	server := start(t, "127.0.0.1:0", umpire.Limits{})
	t.Cleanup(func() { _ = servertest.Await(t, "the process to exit", server.exited) }) // the end of the test's context kills it
	front := startNginx(t, server.url)
	origin := strings.TrimSuffix(front.url, umpire.Mount)
	browser := http.Client{Transport: &http.Transport{TLSClientConfig: front.dialer.TLSClientConfig, DisableKeepAlives: true}}
	for _, prefix := range []string{"/games/gems", "/arcade/gems", ""} {
		for path, want := range map[string]string{"": "<h1>Duel", "/rules": "<h1>Rules", "//rules/": "<h1>Rules", "/umpire/readyz": "ready", "/.env": "404"} {
			response := must(browser.Get(origin + prefix + path))
			body := must(io.ReadAll(response.Body))
			response.Body.Close()
			if ended := response.Request.URL.String(); !strings.HasPrefix(string(body), want) || !strings.HasPrefix(ended, origin+prefix) {
				t.Errorf("%s%s led to %s, which is %q", prefix, path, ended, body)
			}
		}
		servertest.Connect(t, front.dialer, origin+prefix+umpire.Mount, "Origin", origin).Hello(wire.Hello{}).WantSeat()
	}
}

func TestBehindNginxWithTLS(t *testing.T) {
	seen := make(chan string, 1)
	duel := servertest.NewStage("duel", 2)
	s := servertest.Serve(t, umpire.Config{
		Limits: umpire.Limits{Silence: 2 * proxyReadTimeout},
		Auth: func(_ context.Context, login umpire.Login) (umpire.Identity, error) {
			seen <- login.Address.String()
			return umpire.Identity{}, nil
		},
	}, duel.Type)
	front := startNginx(t, strings.TrimSuffix(s.URL, umpire.Mount))
	through := func(hello wire.Hello) *servertest.Peer {
		return servertest.Connect(t, front.dialer, front.url, "Origin", strings.TrimSuffix(front.url, umpire.Mount), servertest.ForwardedFor, "192.0.2.66").Hello(hello)
	}

	idle := through(wire.Hello{Token: "secret-token"}).WantSeat()
	if address := <-seen; address != "127.0.0.2" {
		t.Errorf("the client's address is %s", address)
	}
	// It acknowledges nothing, so its syncs stop after 1.5 s. Pings alone must then hold the link.
	select {
	case <-idle.Ended:
		t.Fatalf("an idle link ended: %v", &idle.End)
	case <-time.After(1500*time.Millisecond + 3*proxyReadTimeout):
	}

	idle.Drop()
	resumed := through(wire.Hello{Resume: idle.Resume}).WantResumed(idle)
	switched := through(wire.Hello{Resume: resumed.Resume}).WantResumed(resumed)
	resumed.WantClosed(wire.CloseReplaced, "")
	switched.Speak()
	through(wire.Hello{Resume: resumed.Resume}).WantClosed(wire.CloseExpired, "no longer kept")

	if err := s.Close(); err != nil {
		t.Error(err)
	}
	switched.WantClosed(wire.CloseShutdown, "stopping")
	if log := string(must(os.ReadFile(filepath.Join(front.dir, "access.log")))); !strings.Contains(log, " 101 ") || strings.Contains(log, "secret") || strings.Contains(log, idle.Resume) {
		t.Errorf("the proxy logged %s", log)
	}
}
