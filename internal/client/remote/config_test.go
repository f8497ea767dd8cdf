package remote

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const usersConfig = `# my machines
Include conf.d/*
Match exec "test -f /nowhere" host web
  User wrong
Host web *.staging !db.staging
	HostName=%h.example.com   # the same everywhere
	Port 2200
Match host web.example.com user deploy
	ProxyJump first,me@second:2022
Host loop
  ProxyJump loop
Host tunnelled
  ProxyCommand sh -c 'it''s
Host *
  User "fall back"
`

func routeIn(t *testing.T, config, typed string) string {
	t.Helper()
	m := &Machines{Home: t.TempDir()}
	folder := filepath.Join(m.Home, ".ssh")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(folder, "conf.d", "old"), 0o700),
		os.WriteFile(filepath.Join(folder, "conf.d", "work"), []byte("Host db.staging\n user dba\n"), 0o600),
		os.WriteFile(filepath.Join(folder, "config"), []byte(config), 0o600),
	); err != nil {
		t.Fatal(err)
	}
	hops, err := m.route(typed, 0)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(hops)
}

func TestConfiguration(t *testing.T) {
	utf16 := "\xff\xfe" + strings.Join(strings.Split(usersConfig, ""), "\x00") + "\x00"
	for _, config := range []string{usersConfig, "\ufeff" + strings.ReplaceAll(usersConfig, "\n", " \r\n"), utf16} {
		for typed, want := range map[string]string{
			"web":           "[fall back@web.example.com:2200]",
			"a@b@web:22":    "[a@b@web.example.com:22]",
			"deploy@web":    "[fall back@first:22 me@second:2022 deploy@web.example.com:2200]",
			"app.staging":   "[fall back@app.staging.example.com:2200]",
			"db.staging":    "[dba@db.staging:22]",
			"me@[::1]:2222": "[me@[::1]:2222]",
			"loop":          "in a circle",
			"tunnelled":     "ProxyCommand",
			"web:~":         "not a port",
			"me:secret@web": "passwords are not taken",
		} {
			if got := routeIn(t, config, typed); !strings.Contains(got, want) {
				t.Errorf("%s gave %s, want %s", typed, got, want)
			}
		}
	}
}

func TestABrokenConfigurationIsNamed(t *testing.T) {
	for config, want := range map[string]string{"Host a\nUser \"x\n": "config, line 2", "Port\n": "config, line 1", "Include config\n": "in a circle"} {
		if got := routeIn(t, config, "a"); !strings.Contains(got, want) {
			t.Errorf("%q gave %s", config, got)
		}
	}
}
