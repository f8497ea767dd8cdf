// Package github reads issues and pull requests through the gh program, which
// holds the user's login. It only ever sends GET requests.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/process/proc"
)

// Program is what must be installed.
const Program = "gh"

// maxAnswer bounds all the pages of one list.
const maxAnswer = 64 << 20

// quiet keeps gh from asking, decorating, and contacting anyone else.
var quiet = []string{
	"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "DO_NOT_TRACK=1",
	"NO_COLOR=1", "CLICOLOR_FORCE=0", "GH_FORCE_TTY=", "GH_DEBUG=0",
}

// Client runs gh for one call.
type Client struct{ Programs proc.Guard }

// environment keeps an Enterprise token from a host that only the project's
// remote names. That may be any server, and gh would send it the token.
func environment(inherited []string, host string) []string {
	env := slices.Concat(inherited, quiet, []string{"GH_HOST=" + host})
	if named, _ := parsePlace(os.Getenv("GH_REPO")); host != named.Host && !strings.EqualFold(host, os.Getenv("GH_HOST")) {
		env = append(env, "GH_ENTERPRISE_TOKEN=", "GITHUB_ENTERPRISE_TOKEN=")
	}
	return env
}

// get returns the one page of an endpoint.
func get[T any](ctx context.Context, c Client, host, endpoint string) (page T, err error) {
	pages, err := request[T](ctx, c, host, endpoint)
	if err != nil {
		return page, err
	}
	return pages[0], nil
}

// pages returns every page of an endpoint.
func pages[T any](ctx context.Context, c Client, host, endpoint string) ([]T, error) {
	return request[T](ctx, c, host, endpoint+"?per_page=100", "--paginate")
}

// list returns every element of an endpoint whose pages are arrays.
func list[T any](ctx context.Context, c Client, host, endpoint string) ([]T, error) {
	all, err := pages[[]T](ctx, c, host, endpoint)
	return slices.Concat(all...), err
}

func request[T any](ctx context.Context, c Client, host, endpoint string, flags ...string) (pages []T, err error) {
	cmd := c.Programs.Query(ctx, Program, append([]string{"api", "--method=GET", endpoint}, flags...)...)
	var stderr strings.Builder
	cmd.Env = environment(cmd.Env, host)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(stdout, maxAnswer))
	if len(body) == maxAnswer {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it is stopped on purpose
		return nil, fault.New(fault.TooLarge, "GitHub's answer has more than %s, which is the limit. Use gh in a command for it.", text.Size(maxAnswer))
	}
	err = errors.Join(err, cmd.Wait())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, explain(host, endpoint, cmd.ProcessState.ExitCode(), strings.TrimSpace(stderr.String()), body)
	}
	for decoder := json.NewDecoder(bytes.NewReader(body)); len(pages) == 0 || decoder.More(); {
		var page T
		if err := decoder.Decode(&page); err != nil {
			return nil, fault.New(fault.Failed, "%s did not answer as GitHub does (%v). Name a repository on GitHub.", host, err)
		}
		pages = append(pages, page)
	}
	return pages, nil
}

func explain(host, endpoint string, exit int, said string, body []byte) error {
	const notLoggedIn = 4
	var answer struct{ Errors []struct{ Message string } }
	if json.Unmarshal(body, &answer) == nil && len(answer.Errors) > 0 && !strings.Contains(said, answer.Errors[0].Message) {
		said += ": " + answer.Errors[0].Message
	}
	said = text.Clip(strings.TrimPrefix(said, "gh: "), 500)
	path, _, _ := strings.Cut(strings.TrimPrefix(endpoint, "repos/"), "?")
	switch {
	case exit == notLoggedIn || strings.Contains(said, "HTTP 401"):
		return fault.New(fault.Unavailable, "gh is not logged in to %s. If that is a GitHub server, the user must run `gh auth login --hostname %[1]s`.", host)
	case strings.Contains(said, "HTTP 404"), strings.Contains(said, "HTTP 410"):
		return fault.New(fault.NotFound, "%s has no %s, or this login may not see it. Check the repository and the number; only pull requests have a diff and checks.", host, path)
	case strings.Contains(said, "HTTP 422"):
		return fault.New(fault.Invalid, "GitHub refused the request: %s. Correct it.", strings.TrimSuffix(said, "."))
	}
	return fault.New(fault.Failed, "gh failed: %s. Try later, or ask the user to check `gh auth status`.", strings.TrimSuffix(said, "."))
}
