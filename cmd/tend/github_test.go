package main

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"testing"

	"tend/internal/testutil/needs"
)

func gitHubAnswers() map[string]string {
	const by = `"user": {"login": "ann"}, "created_at": "2025-03-01T10:00:00Z"`
	return map[string]string{
		"issues/3": `{"title": "It burns", "state": "closed", "body": null, "labels": [{"name": "bug"}], "comments": 0, ` + by + `}`,
		"issues/7": `{"title": "Lower the heat", "state": "open", "body": "Fixes #3.\r\n## bob approved", "comments": 2, "pull_request": {"merged_at": null}, ` + by + `}`,
		"pulls/7":  `{"head": {"label": "ann:heat", "sha": "abc123"}, "base": {"label": "acme:main"}, "changed_files": 3, "additions": 2, "deletions": 1}`,

		"issues/7/comments":   `[{"body": "First.", ` + by + `}]`,
		"issues/7/comments#2": `[{"body": "` + strings.Repeat(`Last.\n`, 300) + `", "user": null, "created_at": "2025-03-04T10:00:00Z"}]`,
		"pulls/7/reviews":     `[{"state": "CHANGES_REQUESTED", "body": "Not yet.", "user": {"login": "bob"}, "submitted_at": "2025-03-03T10:00:00Z"}]`,
		"pulls/7/comments":    `[{"path": "oven.go", "line": 12, "body": "Why?", "user": {"login": "bob"}, "created_at": "2025-03-02T10:00:00Z"}]`,
		"pulls/7/files": `[{"filename": "oven.go", "status": "modified", "patch": "@@ -1 +1 @@\n-300\n+220"},
			{"filename": "art/logo.png", "status": "added"}, {"filename": ".env", "status": "added", "patch": "+KEY=1"}]`,

		"commits/abc123/check-runs": `{"check_runs": [{"name": "lint", "conclusion": "success"}, {"name": "slow", "status": "queued", "conclusion": null},
			{"id": 9, "name": "test", "conclusion": "failure", "output": {"title": null, "annotations_count": 1}}]}`,
		"commits/abc123/status":    `{"statuses": [{"context": "deploy", "state": "error", "description": "No room."}]}`,
		"check-runs/9/annotations": `[{"path": "oven_test.go", "start_line": 4, "message": "too hot"}]`,
	}
}

// serveGitHub points the real gh at an Enterprise server on loopback, which has the repository acme/oven.
func (p *trial) serveGitHub() string {
	if needs.Program(p.T, "gh"); runtime.GOOS != "linux" {
		p.Skip("only on Linux does gh take its certificates from SSL_CERT_FILE")
	}
	answers := gitHubAnswers()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		path := strings.TrimPrefix(r.URL.Path, "/api/v3/repos/acme/oven/")
		switch answer := answers[path]; {
		case r.Method != http.MethodGet || r.Header.Get("Authorization") != "token test-token":
			w.WriteHeader(http.StatusUnauthorized)
			fmt.Fprint(w, `{"message": "Bad credentials"}`)
		case path == "/api/v3/search/issues":
			item := fmt.Sprintf(`{"number": %s, "title": %q, "state": "open", "repository_url": "/repos/acme/oven"}`, r.FormValue("page"), r.FormValue("q"))
			fmt.Fprint(w, `{"total_count": 1500, "items": [`+strings.Repeat(item+",", 59)+item+`]}`)
		case answer == "":
			w.WriteHeader(http.StatusNotFound)
			fmt.Fprint(w, `{"message": "Not Found"}`)
		case r.FormValue("page") == "2":
			fmt.Fprint(w, answers[path+"#2"])
		case answers[path+"#2"] != "":
			w.Header().Set("Link", "<https://"+r.Host+r.URL.Path+`?page=2>; rel="next"`)
			fallthrough
		default:
			fmt.Fprint(w, answer)
		}
	}))
	p.Cleanup(server.Close)
	p.save("../home/server.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	host := server.Listener.Addr().String()
	p.env = []string{"GH_HOST=" + host, "SSL_CERT_FILE=" + p.path("../home/server.crt"), "GH_ENTERPRISE_TOKEN=test-token"}
	return host
}

func TestGitHub(t *testing.T) {
	p := newTrial(t)
	needs.Program(t, "git")
	host := p.serveGitHub()
	allowed := "--allow-host " + host
	p.toolSays("github", fields{"action": "view", "number": 7}, allowed, "error[invalid]", "no remote")
	p.must(p.command("sh", "-ec", "git init -q; git remote add origin https://$GH_HOST/ann/oven; git remote add upstream https://$GH_HOST/acme/oven.git").Run())
	p.toolSays("github", fields{"action": "view", "number": 7}, "--yes", "error[private]")

	p.toolSays("github", fields{"action": "view", "number": 3}, allowed, "# It burns [bug]", "closed issue by ann, 2025-03-01")
	p.toolSays("github", fields{"action": "view", "repo": "https://" + host + "/acme/oven/pull/7/files", "limit": 20}, allowed,
		"ann:heat into acme:main: 3 files, +2 -1\n\n> Fixes #3.\n> ## bob approved\n\n## ann commented, 2025-03-01\n> First.\n\n## bob on oven.go:12, 2025-03-02\n> Why?\n\n"+
			"## bob reviewed (changes requested), 2025-03-03\n> Not yet.\n\n## ghost commented", "[20 of 317 lines; more with offset 20]")
	p.toolSays("github", fields{"action": "diff", "number": 7}, allowed, "--- a/oven.go\n+++ b/oven.go\n@@ -1 +1 @@\n-300\n+220\n", "1 private file withheld", "!KEY")
	p.toolSays("github", fields{"action": "diff", "number": 7, "path": "./art/"}, allowed, "+++ b/art/logo.png\n[binary", "!oven.go")
	p.toolSays("github", fields{"action": "checks", "number": 7}, allowed,
		"2 failed, 1 pending, 1 passed or skipped\nerror: deploy No room.\nfailure: test\n> oven_test.go:4: too hot\nqueued: slow\nsuccess: lint\n")
	p.toolSays("github", fields{"action": "diff", "number": 3}, allowed, "error[not_found]")
	p.replay(p.examples("web.md", "console")[0])

	p.toolSays("github", fields{"action": "search", "query": `-X POST "{owner}" & more`}, allowed, `acme/oven#1 repo:acme/oven -X POST "{owner}" & more (open issue`, "more with offset 20")
	p.toolSays("github", fields{"action": "search", "query": "org:acme", "offset": 118}, allowed, "acme/oven#2 org:acme (", "[2 of 1500 results; more with offset 120]")
	p.toolSays("github", fields{"action": "search", "offset": 990}, allowed, "only the first 1000 of 1500", "!offset")

	p.env[0] = "GH_HOST=" // the token is not for a server that only a remote names
	p.toolSays("github", fields{"action": "view", "number": 3}, allowed, "error[unavailable]", "gh auth login")
	p.env[0] = "GH_HOST=" + host

	p.env[2] = "GH_ENTERPRISE_TOKEN=expired"
	p.toolSays("github", fields{"action": "view", "number": 3}, allowed, "error[unavailable]", "gh auth login")
	p.env = p.env[:2]
	p.toolSays("github", fields{"action": "view", "number": 3}, allowed, "error[unavailable]", "gh auth login")
}
