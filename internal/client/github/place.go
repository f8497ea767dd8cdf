package github

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
)

const publicHost = "github.com"

// Place is a repository, and perhaps an issue or pull request in it.
type Place struct {
	Host string
	// Repo is "owner/name", or "" where none is known.
	Repo   string
	Number int
}

// Locate completes what a call named from the environment and the project's remotes.
func (c Client) Locate(ctx context.Context, root, named string) (Place, error) {
	home, _ := parsePlace(os.Getenv("GH_REPO"))
	if home.Repo == "" {
		home = c.remoteOf(ctx, root)
	}
	usual := cmp.Or(strings.ToLower(os.Getenv("GH_HOST")), publicHost)
	if strings.TrimSpace(named) == "" {
		return Place{Host: cmp.Or(home.Host, usual), Repo: home.Repo}, nil
	}
	place, ok := parsePlace(named)
	if !ok {
		return place, fault.New(fault.Invalid, "%q is not a repository. Give owner/name, or the address of an issue or pull request.", named)
	}
	if place.Host == "" && strings.EqualFold(place.Repo, home.Repo) {
		place.Host = home.Host
	}
	// gh would hand the token of an Enterprise server to any host.
	place.Host = cmp.Or(place.Host, usual)
	if !slices.Contains([]string{publicHost, usual, home.Host}, place.Host) {
		return place, fault.New(fault.Invalid, "%s is neither github.com nor this project's server. To use it, the user must set GH_HOST=%[1]s.", place.Host)
	}
	return place, nil
}

// parsePlace reads owner/name, owner/name#12, host/owner/name, a web address or a remote of git.
func parsePlace(typed string) (place Place, ok bool) {
	path, number, _ := strings.Cut(strings.TrimSpace(typed), "#")
	overSSH := false
	if address, err := url.Parse(path); err == nil && address.Host != "" {
		place.Host = address.Host
		path = address.Path
		overSSH = strings.Contains(address.Scheme, "ssh")
		if overSSH {
			place.Host = address.Hostname()
		}
	} else if login, rest, found := strings.Cut(path, ":"); found && strings.Contains(login, "@") {
		place.Host = login[strings.LastIndexByte(login, '@')+1:]
		path = rest
		overSSH = true
	}
	parts := strings.Split(strings.Trim(path, "/"), "/")
	if place.Host == "" && len(parts) > 2 && strings.ContainsAny(parts[0], ".:") {
		place.Host, parts = parts[0], parts[1:]
	}
	place.Host = strings.TrimPrefix(strings.ToLower(place.Host), "www.")
	// People with two accounts give github.com an alias in their SSH configuration.
	if overSSH && (!strings.Contains(place.Host, ".") || strings.HasPrefix(place.Host, publicHost+"-") || place.Host == "ssh."+publicHost) {
		place.Host = publicHost
	}
	if len(parts) < 2 || !isName(parts[0]) || !isName(parts[1]) {
		return Place{}, false
	}
	if len(parts) > 3 && (parts[2] == "issues" || parts[2] == "pull") {
		number = parts[3]
	}
	place.Repo = parts[0] + "/" + strings.TrimSuffix(parts[1], ".git")
	place.Number, _ = strconv.Atoi(number) // other fragments name a comment
	return place, place.Number >= 0
}

func isName(s string) bool {
	return strings.Trim(s, ".") != "" && strings.Trim(strings.ToLower(s), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// remoteOf chooses as gh does: the remote of `gh repo set-default`, else upstream, github or origin.
func (c Client) remoteOf(ctx context.Context, root string) Place {
	out, _ := c.Programs.Query(ctx, "git", "-C", root, "config", "--get-regexp", `^remote\..*\.(url|gh-resolved)$`).Output() // without git there is none
	places := map[string]Place{}
	order := []string{"upstream", "github", "origin"}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimPrefix(line, "remote."), " ")
		if name, chosen := strings.CutSuffix(key, ".gh-resolved"); chosen {
			order = slices.Insert(order, 0, name)
		} else if place, ok := parsePlace(value); ok && place.Host != "" {
			name = strings.TrimSuffix(key, ".url")
			places[name] = place
			order = append(order, name)
		}
	}
	for _, name := range order {
		if place, ok := places[name]; ok {
			return place
		}
	}
	return Place{}
}

// API returns the address that gh contacts for the place.
func (p Place) API() *url.URL {
	if p.Host == publicHost || strings.HasSuffix(p.Host, ".ghe.com") {
		return &url.URL{Scheme: "https", Host: "api." + p.Host}
	}
	return &url.URL{Scheme: "https", Host: p.Host}
}

func (p Place) String() string { return p.Repo + "#" + strconv.Itoa(p.Number) }

// endpoint returns the path of the place's issue or pull request, and what follows it.
func (p Place) endpoint(kind, rest string) string {
	return "repos/" + p.Repo + "/" + kind + "/" + strconv.Itoa(p.Number) + rest
}
