//go:build unix

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// compare fails unless both give the same paths, or paths and line numbers,
// and returns how many. It also warms the cache.
func (b *bench) compare(ctx context.Context, c searchCase) (int, error) {
	ours, err := b.ourAnswer(ctx, c)
	if err != nil {
		return 0, err
	}
	peers, err := b.peerAnswer(ctx, c)
	if err != nil {
		return 0, err
	}
	slices.Sort(ours)
	slices.Sort(peers)
	if !slices.Equal(ours, peers) {
		return 0, fmt.Errorf("the answers differ: tend has %d results and its peer %d; only tend has %.300s, only its peer %.300s",
			len(ours), len(peers), fmt.Sprint(without(ours, peers)), fmt.Sprint(without(peers, ours)))
	}
	return len(ours), nil
}

func without(all, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		_, found := slices.BinarySearch(sorted, s)
		return found
	})
}

// ourAnswer reads every page.
func (b *bench) ourAnswer(ctx context.Context, c searchCase) ([]string, error) {
	var answer []string
	for c.Limit = 1 << 20; ; c.Offset = len(answer) {
		out, err := b.ours(ctx, c, "--json").Output()
		if err != nil {
			return nil, fmt.Errorf("tend: %w: %.300s", err, out)
		}
		var result struct {
			Data struct {
				Paths   []string
				Matches []struct {
					Path string
					Line int
				}
				Total     int
				Truncated bool
			}
		}
		if err := json.Unmarshal(out, &result); err != nil {
			return nil, err
		}
		answer = append(answer, result.Data.Paths...)
		for _, m := range result.Data.Matches {
			answer = append(answer, fmt.Sprint(m.Path, ":", m.Line))
		}
		if result.Data.Truncated {
			continue
		}
		if len(answer) != result.Data.Total {
			return nil, fmt.Errorf("tend's pages hold %d results, but its total is %d", len(answer), result.Data.Total)
		}
		return answer, nil
	}
}

func (b *bench) peerAnswer(ctx context.Context, c searchCase) ([]string, error) {
	out, err := b.peer(ctx, c).Output()
	var answer []string
	for line := range strings.Lines(string(out)) {
		path, rest, isMatch := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		path = filepath.ToSlash(path)
		if isMatch {
			number, _, _ := strings.Cut(rest, ":")
			path += ":" + number
		}
		answer = append(answer, path)
	}
	return answer, peerError(c, err)
}
