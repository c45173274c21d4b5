//go:build services

package cluster_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/internal/directory"
)

const nginxConfig = `daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
	access_log off;
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	%s
}`

// serve runs a server in this process, for tests that need its Config or its methods.
func serve(t *testing.T, redisURL string, config umpire.Config) (server *umpire.Server, addr string) {
	web := httptest.NewUnstartedServer(nil)
	addr = web.Listener.Addr().String()
	if config.PublicURL == "" {
		config.PublicURL = "http://" + addr
	}
	config.Directory, config.Log = directory.Share(open(t, redisURL)), slog.New(slog.NewTextHandler(t.Output(), nil))
	server, err := umpire.NewServer(config, duel())
	check(t, err)
	web.Config.Handler = server
	web.Start()
	t.Cleanup(func() {
		check(t, server.Close())
		web.Close()
	})
	return server, addr
}

// A front is the nginx of docs/scaling.md.
type front struct {
	addr        string
	certificate tls.Certificate
	trust       *tls.Config
	prefix      string // if set, nothing is served outside it, as by a portal
}

func newFront() *front {
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and its port
	borrowed.Close()
	roots := x509.NewCertPool()
	roots.AddCert(borrowed.Certificate())
	return &front{borrowed.Listener.Addr().String(), borrowed.TLS.Certificates[0], &tls.Config{RootCAs: roots}, ""}
}

// config is that of the node at a path.
func (f *front) config(path string) umpire.Config {
	return umpire.Config{PublicURL: "." + path + umpire.Mount, Proxies: []string{"127.0.0.1"}}
}

// start runs nginx before the nodes at two addresses, less some lines of its file.
func (f *front) start(t *testing.T, one, two string, without ...string) {
	dir := t.TempDir()
	page, err := os.ReadFile("../docs/scaling.md")
	check(t, err)
	site := strings.NewReplacer("listen 443", "listen "+f.addr, "/etc/ssl/game/", "", "10.0.0.11:8080", one, "10.0.0.12:8080", two).
		Replace(string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(page)[1]))
	if strings.Contains(site, "10.0.0.") {
		t.Fatal("the page names a node that this test does not run")
	}
	if f.prefix != "" {
		site = strings.NewReplacer("location /", "location "+f.prefix+"/", "http://any_node;", "http://any_node/;").Replace(site)
	}
	for _, line := range without {
		site = strings.Replace(site, line, "", 1)
	}
	key, err := x509.MarshalPKCS8PrivateKey(f.certificate.PrivateKey)
	check(t, err)
	for name, content := range map[string][]byte{
		"nginx.conf":    fmt.Appendf(nil, nginxConfig, site),
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: f.certificate.Certificate[0]}),
		"privkey.pem":   pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	binary, err := exec.LookPath("nginx")
	if err != nil {
		binary = "/usr/sbin/nginx" // Debian's, which is not on an ordinary user's PATH
	}
	nginx := exec.CommandContext(t.Context(), binary, "-e", "stderr", "-p", dir, "-c", "nginx.conf")
	nginx.Stderr = t.Output()
	check(t, nginx.Start())
	t.Cleanup(func() { _ = nginx.Wait() }) // the test's end kills it
	eventually(t, "nginx listens", func() bool {
		conn, err := net.Dial("tcp", f.addr)
		return err == nil && conn.Close() == nil
	})
}

func (f *front) browser() bot.Options {
	return bot.Options{TLS: f.trust, Header: http.Header{"Origin": {"https://" + f.addr}}}
}

// get returns a file's text, or the status if that is not 200.
func (f *front) get(t *testing.T, path string) string {
	t.Helper()
	client := http.Client{Transport: &http.Transport{TLSClientConfig: f.trust, DisableKeepAlives: true}}
	response, err := client.Get("https://" + f.addr + path)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	if response.StatusCode != http.StatusOK {
		return response.Status
	}
	return string(body)
}

func TestTheDocumentedNginx(t *testing.T) {
	t.Parallel()
	playAndResume(t, "")
}

func TestRedirectsStayUnderThePagesPrefix(t *testing.T) {
	t.Parallel()
	playAndResume(t, "/portal/duel", "hash $remote_addr consistent;")
}

// Those who were seated without a redirect know only the shared address, and here nginx picks the other node in turn.
func TestASocketMayReachAnyNode(t *testing.T) {
	t.Parallel()
	playAndResume(t, "", "hash $remote_addr consistent;")
}

func playAndResume(t *testing.T, prefix string, without ...string) {
	redis, front := startRedis(t), newFront()
	front.prefix = prefix
	_, one := serve(t, redis.Addr, front.config("/one"))
	_, two := serve(t, redis.Addr, front.config("/two"))
	front.start(t, one, two, without...)

	var players []*player
	for range seats {
		options := front.browser()
		if len(players) == 1 {
			options.Invite = strings.ToLower(players[0].Invite()) + "."
		}
		p := join(t, "https://"+front.addr+prefix+umpire.Mount, options)
		players = append(players, p)
		p.wantRoomOf(players[0])
	}
	redis.Kill()
	for _, p := range players {
		p.wantResumed()
		p.wantResumed()
	}
}

// release runs a version of a game, with a page and a script that only it has, as ListenAndServe does.
func release(t *testing.T, redisURL string, config umpire.Config, version string) (server *umpire.Server, addr string) {
	borrowed := httptest.NewServer(nil) // for its port
	borrowed.Close()
	addr = borrowed.Listener.Addr().String()
	config.Directory, config.Log = directory.Share(open(t, redisURL)), slog.New(slog.NewTextHandler(t.Output(), nil))
	kind := duel()
	kind.Version = version
	server, err := umpire.NewServer(config, kind)
	check(t, err)
	file := &fstest.MapFile{Data: []byte(version)}
	files := fstest.MapFS{"index.html": file, "main.js": file, version + ".js": file}
	stopped := make(chan error)
	go func() { stopped <- server.ListenAndServe(t.Context(), addr, files) }()
	t.Cleanup(func() { check(t, errors.Join(server.Close(), <-stopped)) })
	eventually(t, "the node listens", func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	return server, addr
}

func TestTheDocumentedNginxGivesAVisitOneBuild(t *testing.T) {
	t.Parallel()
	redis, front := startRedis(t), newFront()
	a, one := release(t, redis.Addr, front.config("/one"), "a")
	b, two := release(t, redis.Addr, front.config("/two"), "b")
	front.start(t, one, two)
	wantVisit := func(version string) {
		t.Helper()
		for _, path := range []string{"/", "/main.js", "/" + version + ".js", "/main.js", "/"} {
			if got := front.get(t, path); got != version {
				t.Fatalf("%s is %q, in a visit to version %s", path, got, version)
			}
		}
	}
	old, next, oldServer, oldAddr := "a", "b", a, one
	if front.get(t, "/") == "b" {
		old, next, oldServer, oldAddr = "b", "a", b, two
	}
	wantVisit(old)
	if got := front.get(t, "/"+next+".js"); got != next {
		t.Errorf("a file that only the other node has is %q", got)
	}

	// The visitor's own node drains, and still listens.
	check(t, oldServer.Close())
	wantVisit(next)
	if got := front.get(t, umpire.Mount+"/readyz"); got != "ready\n" {
		t.Errorf("a waiting page is told %q", got)
	}
	direct, err := http.Get("http://" + oldAddr)
	check(t, err)
	defer direct.Body.Close()
	if direct.StatusCode != http.StatusOK {
		t.Errorf("with no balancer to try another, the draining node's page is %s", direct.Status)
	}
}

func TestTheInspectorListsTheCluster(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	other, ann := startMatch(t, redis)
	server, _ := serve(t, redis.Addr, umpire.Config{Inspect: "127.0.0.1:0"})
	response, err := http.Get(strings.TrimSuffix(server.InspectorURL(), "/") + "/api/cluster")
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	var seen struct{ Nodes, Rooms []any }
	check(t, json.Unmarshal(body, &seen))
	if len(seen.Nodes) != 2 || len(seen.Rooms) != 1 || !strings.Contains(string(body), other.Addr) || !strings.Contains(string(body), ann.RoomID()) {
		t.Errorf("the inspector shows %s", body)
	}
}

func TestBansMadeWithoutRedisReachEveryNode(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	config := umpire.Config{Auth: byToken}
	a, _ := serve(t, redis.Addr, config)
	_, b := serve(t, redis.Addr, config)
	try := func(user string) (*player, error) { return dial(t, "http://"+b, bot.Options{Token: user}) }
	eventually(t, "the first ban is heard", func() bool {
		a.Ban("pardoned", "a mistake", 0)
		_, err := try("pardoned")
		return codeOf(err) == "banned"
	})

	redis.Kill()
	cheat, err := try("cheat")
	check(t, err)
	a.Unban("pardoned")
	a.Ban("cheat", "cheating", time.Hour)
	check(t, redis.Start(t.Context()))
	wantCode(t, cheat.act(cheat.Run), "banned")
	eventually(t, "the pardon is heard", func() bool {
		_, err := try("pardoned")
		return err == nil
	})
}

func byToken(_ context.Context, login umpire.Login) (umpire.Identity, error) {
	return umpire.Identity{User: login.Token}, nil
}
