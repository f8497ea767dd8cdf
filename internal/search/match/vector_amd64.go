//go:build !purego

package match

import "golang.org/x/sys/cpu"

func haveVectors() bool { return cpu.X86.HasAVX2 }

// skipPair returns how many of the n places from text on certainly fail p.
// It reads up to n+p.distance bytes.
//
//go:noescape
func skipPair(p *pair, text *byte, n int) int

// skipTrio returns how many of the n places from text on certainly fail t.
// It reads up to n+2 bytes.
//
//go:noescape
func skipTrio(t *trio, text *byte, n int) int

// skipQuad returns how many of the n places from text on certainly fail q.
// It reads up to n+3 bytes.
//
//go:noescape
func skipQuad(q *quad, text *byte, n int) int
