package umpire_test

import (
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/umpire/umpire"
)

// parse reads a command line, with only the given variables set, as NAME=value.
func parse(t *testing.T, config umpire.Config, variables []string, args ...string) (umpire.Config, string, error) {
	for name := range strings.FieldsSeq("PORT ORIGINS PROXIES PROXY_HEADER PROXY_HOPS DRAIN_TIMEOUT PATH_PREFIX PUBLIC_URL") {
		t.Setenv(name, "")
	}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	addr, err := config.ParseFlags(flag.NewFlagSet("game", flag.ContinueOnError), args)
	return config, addr, err
}

func TestAFlagBeatsAVariableWhichBeatsTheCode(t *testing.T) {
	code := umpire.Config{Origins: []string{"code.example"}, DrainTimeout: time.Hour, Prefix: "/code", EmptyRoomTimeout: time.Minute}
	variables := []string{
		"PORT=3000", "ORIGINS=env.example", "PROXIES=10.0.0.1", "PROXY_HEADER=Forwarded", "PROXY_HOPS=2", "DRAIN_TIMEOUT=2m", "PATH_PREFIX=/env", "PUBLIC_URL=/env/umpire",
	}
	args := strings.Fields("-addr 4000 -origins a.example --origins=b.example -proxies 10.0.0.2 -proxy-header X-Real-IP -proxy-hops 1 -drain 9s -drain 3m -prefix /flag -public-url /flag/umpire")
	for _, c := range []struct {
		variables, args []string
		addr            string
		want            umpire.Config
	}{
		{nil, nil, "localhost:8080", code},
		{variables, nil, ":3000", umpire.Config{
			Origins: []string{"env.example"}, Proxies: []string{"10.0.0.1"}, ProxyHeader: "Forwarded", ProxyHops: 2,
			DrainTimeout: 2 * time.Minute, Prefix: "/env", PublicURL: "/env/umpire", EmptyRoomTimeout: time.Minute,
		}},
		{variables, args, "4000", umpire.Config{
			Origins: []string{"a.example", "b.example"}, Proxies: []string{"10.0.0.2"}, ProxyHeader: "X-Real-IP", ProxyHops: 1,
			DrainTimeout: 3 * time.Minute, Prefix: "/flag", PublicURL: "/flag/umpire", EmptyRoomTimeout: time.Minute,
		}},
	} {
		if got, addr, err := parse(t, code, c.variables, c.args...); err != nil || addr != c.addr || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q and %q gave %q, %+v, %v", c.variables, c.args, addr, got, err)
		}
	}
}

func TestSettingsAreReadAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"3000": ":3000", " 3000\r": ":3000", `"3000"`: ":3000", ":3000": ":3000", "127.0.0.1:3000": "127.0.0.1:3000", "[::1]:0": "[::1]:0", " ": "localhost:8080",
	} {
		if _, addr, err := parse(t, umpire.Config{}, []string{"PORT=" + typed}); addr != want || err != nil {
			t.Errorf("the port %q gave %q, %v", typed, addr, err)
		}
	}
	const a, b = "https://a.example", "http://[::1]"
	for _, typed := range []string{a + "," + b, a + ", " + b + ",", a + " " + b, a + "\r\n" + b + "\r\n", `"` + a + `,` + b + `"`} {
		if got, _, err := parse(t, umpire.Config{}, []string{"ORIGINS=" + typed}); !reflect.DeepEqual(got.Origins, []string{a, b}) || err != nil {
			t.Errorf("the origins %q gave %q, %v", typed, got.Origins, err)
		}
	}
	for _, typed := range []string{"90s", "'90s'", "1m30s", "1.5m", "90000ms"} {
		if got, _, err := parse(t, umpire.Config{}, nil, "-drain", typed); got.DrainTimeout != 90*time.Second || err != nil {
			t.Errorf("the time %q gave %v, %v", typed, got.DrainTimeout, err)
		}
	}
	if got, _, _ := parse(t, umpire.Config{}, nil, "-drain", "0"); got.DrainTimeout != time.Millisecond {
		t.Errorf("no time to drain gave %v", got.DrainTimeout)
	}
}

func TestASettingThatCannotBeReadIsNamed(t *testing.T) {
	for _, variable := range []string{
		"PORT=http", "PORT=80800", "PORT=-1", "PORT=8,080", "PORT=$PORT", "PORT=tcp://10.0.0.1:80", "PORT=localhost:",
		"DRAIN_TIMEOUT=30", "DRAIN_TIMEOUT=1,5m", "DRAIN_TIMEOUT=-5s", "DRAIN_TIMEOUT=1:30", "PROXY_HOPS=two",
		"DRAIN_TIMEOUT=90 seconds", "PROXY_HOPS=-1", "PROXY_HEADER=X Real IP", "PROXIES=10.0.0.1, localhost", "PROXIES=10.0.0.1;10.0.0.2",
		`ORIGINS=["a.example"]`, "ORIGINS=[a.example]", "ORIGINS=https://a.example/game", "PATH_PREFIX=https://a.example/game", "PUBLIC_URL=one",
	} {
		name, value, _ := strings.Cut(variable, "=")
		if _, _, err := parse(t, umpire.Config{}, []string{variable}); err == nil || !strings.Contains(err.Error(), fmt.Sprintf("$%s is %q: ", name, value)) || strings.Contains(err.Error(), "Config") {
			t.Errorf("%s gave %v", variable, err)
		}
	}
	for want, args := range map[string][]string{
		`-drain is "5 min": give a number and then s, m or h`:  {"-drain", "5 min"},
		`"b.example" is not a flag`:                            {"-origins", "a.example,", "b.example"},
		`-proxy-hops is "2": X-Real-Ip holds only one address`: {"-proxy-hops", "2", "-proxy-header", "X-Real-IP"},
	} {
		if _, _, err := parse(t, umpire.Config{}, nil, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}
