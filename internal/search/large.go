package search

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"tend/internal/search/walk"
)

// part counts the lines that start in one stretch of a large file, which lets
// the second pass go straight to the stretches that it needs.
type part struct {
	lines, hits int
	broken      bool // see scanner
}

// countLarge shares one file among all scanners, which the walk has finished with.
func (g *grepper) countLarge(ctx context.Context, c *counter, path string) error {
	file, err := walk.Open(g.abs(path))
	if err != nil {
		return err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return err
	}
	for len(g.counters) < walk.Workers() {
		g.newCounter(ctx)
	}
	parts := make([]part, size/g.sizes.part+1)
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for _, helper := range g.counters {
		group.Go(func() (err error) {
			for n := taken.Add(1) - 1; n < int64(len(parts)) && err == nil; n = taken.Add(1) - 1 {
				parts[n], err = countPart(ctx, helper.scanner, file, n*g.sizes.part, (n+1)*g.sizes.part)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	whole := counted{path: path, parts: parts}
	for _, p := range parts {
		whole.hits += p.hits
		whole.broken = whole.broken || p.broken
	}
	c.add(whole)
	return nil
}

func countPart(ctx context.Context, s *scanner, file walk.File, from, to int64) (p part, err error) {
	if err := s.start(file, from, to, ""); err != nil {
		return p, err
	}
	err = s.each(ctx, func(b block) bool {
		p.hits += len(b.hits)
		p.lines += b.lines()
		return true
	})
	p.broken = s.broken
	return p, err
}
