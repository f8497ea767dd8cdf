package trust

import (
	"fmt"
	"testing"

	"tend/internal/config"
)

func TestDenyEntriesTranslate(t *testing.T) {
	for entry, want := range map[string]string{
		"Bash(git push --force*)":     "{[git push '--force*'] [] [] []} [] 0",
		"Bash(git * main)":            "{[git main] [] [] []} [] 0",
		"Bash(* install)":             "{[] [] [] []} [] 1",
		"Bash(curl x | sh)":           "{[] [] [] []} [] 1",
		"Bash(ls":                     "{[] [] [] []} [] 1",
		"Write(//etc/**)":             "{[] [/etc/**] [] []} [] 0",
		"Edit(/src/*.go)":             "{[] [./src/*.go] [] []} [] 0",
		"WebFetch(domain:Go.dev)":     "{[] [] [go.dev] []} [] 0",
		"WebFetch(https://go.dev)":    "{[] [] [] []} [] 1",
		"mcp__db":                     "{[] [] [] [mcp__db]} [] 0",
		"Read(**/.env*)":              "{[] [] [] []} [.env*] 0",
		"Read(./config/keys.json)":    "{[] [] [] []} [/tmp/app/config/keys.json] 0",
		"Read(~/notes/**)":            "{[] [] [] []} [/home/notes] 0",
		"Read(!.env)":                 "{[] [] [] []} [] 1",
		"Read(./secrets/**/*.secret)": "{[] [] [] []} [] 1",
	} {
		p := denying(entry)
		if got := fmt.Sprint(p.Rules.Deny, p.Private, len(p.Untranslated)); got != want {
			t.Errorf("%s gives %s, want %s", entry, got, want)
		}
	}
	if got := denying("Read(**/tmp/**)").Private; got[0] != "/tmp/app/tmp" || got[1] != "/tmp/app/*/tmp" {
		t.Errorf("a name above the root gives %q", got)
	}
}

func denying(entry string) Permissions {
	var settings config.ClaudeSettings
	settings.Permissions.Deny = []string{entry}
	return (&Content{root: "/tmp/app", home: "/home"}).Permissions(settings)
}
