package github

import (
	"testing"

	"tend/internal/base/fault"
)

func TestPlaces(t *testing.T) {
	for typed, want := range map[string]Place{
		"acme/oven":              {"", "acme/oven", 0},
		" acme/oven.js#12 ":      {"", "acme/oven.js", 12},
		"git.example.com/a/b":    {"git.example.com", "a/b", 0},
		"github.com/a/b/pull/3":  {"github.com", "a/b", 3},
		"git@github.com:a/b.git": {"github.com", "a/b", 0},
		"git@work:a/b.git\n":     {"github.com", "a/b", 0},

		"ssh://git@ssh.github.com:443/a/b.git":               {"github.com", "a/b", 0},
		"https://me:token@git.example.com:8443/a/b":          {"git.example.com:8443", "a/b", 0},
		"https://www.github.com/a/b/issues/5#issuecomment-9": {"github.com", "a/b", 5},

		"oven": {}, "../user": {}, "a/b?x=1": {}, "{owner}/{repo}": {},
	} {
		if got, ok := parsePlace(typed); got != want || ok != (want != Place{}) {
			t.Errorf("%q gave %#v, %v", typed, got, ok)
		}
	}
}

func TestATokenGoesOnlyToTheUsersOwnServers(t *testing.T) {
	t.Setenv("GH_REPO", "git.example.com/a/b")
	t.Setenv("GH_HOST", "")
	var client Client
	if place, err := client.Locate(t.Context(), "", "A/B"); err != nil || place.API().Host != "git.example.com" {
		t.Errorf("got %#v, %v", place, err)
	}
	if place, err := client.Locate(t.Context(), "", "c/d"); err != nil || place.API().Host != "api.github.com" {
		t.Errorf("got %#v, %v", place, err)
	}
	if _, err := client.Locate(t.Context(), "", "other.example.com/a/b"); !fault.Is(err, fault.Invalid) {
		t.Errorf("got %v", err)
	}
}
