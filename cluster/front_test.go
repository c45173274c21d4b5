//go:build services

package cluster_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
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

func TestTheDocumentedNginx(t *testing.T) {
	t.Parallel()
	redis := startRedis(t)
	borrowed := httptest.NewTLSServer(nil) // for its certificate, and its port
	borrowed.Close()
	front, dir := borrowed.Listener.Addr().String(), t.TempDir()
	_, one := serve(t, redis.Addr, umpire.Config{PublicURL: "https://" + front + "/one/umpire", Proxies: []string{"127.0.0.1"}})
	_, two := serve(t, redis.Addr, umpire.Config{PublicURL: "https://" + front + "/two/umpire", Proxies: []string{"127.0.0.1"}})

	page, err := os.ReadFile("../docs/scaling.md")
	check(t, err)
	site := strings.NewReplacer("listen 443", "listen "+front, "/etc/ssl/game/", "", "10.0.0.11:8080", one, "10.0.0.12:8080", two).
		Replace(string(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(page)[1]))
	if strings.Contains(site, "10.0.0.") {
		t.Fatal("the page names a node that this test does not run")
	}
	key, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	check(t, err)
	for name, content := range map[string][]byte{
		"nginx.conf":    fmt.Appendf(nil, nginxConfig, site),
		"fullchain.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}),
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
		conn, err := net.Dial("tcp", front)
		return err == nil && conn.Close() == nil
	})

	roots := x509.NewCertPool()
	roots.AddCert(borrowed.Certificate())
	browser := bot.Options{TLS: &tls.Config{RootCAs: roots}, Header: http.Header{"Origin": {"https://" + front}}}
	var players []*player
	for range seats {
		p := join(t, "https://"+front+umpire.Mount, browser)
		players = append(players, p)
		p.wantRoomOf(players[0])
	}
	// Those who were seated without a redirect know only the shared address, and nginx picks the other node in turn.
	redis.Kill()
	for _, p := range players {
		p.wantResumed()
		p.wantResumed()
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
