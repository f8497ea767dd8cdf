package main

import (
	"bytes"
	"image"
	"image/png"
	"os"
	"path/filepath"

	"tend/internal/testutil/needs"
)

// runPeer runs a script of testdata/peers, which drives tend with an official client library.
func (p *trial) runPeer(library, script string, args ...string) {
	p.Helper()
	node := needs.Program(p, "node")
	modules := os.Getenv("NODE_PATH")
	if _, err := os.Stat(filepath.Join(modules, library)); err != nil {
		needs.Missing(p, library)
	}
	path, err := filepath.Abs(filepath.Join("testdata", "peers", script))
	p.must(err)
	command := p.command(node, append([]string{path}, args...)...)
	command.Env = append(command.Env, "NODE_PATH="+modules)
	if out, err := command.CombinedOutput(); err != nil {
		p.Fatalf("%v\n%s", err, out)
	}
}

func onePixel() string {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, 1, 1))) // a buffer takes everything
	return encoded.String()
}
