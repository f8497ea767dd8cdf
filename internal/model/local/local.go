// Package local runs a model on this machine for the length of one tend run.
//
// It finds llama.cpp's server or offers to install it, fetches a GGUF file from
// Hugging Face the first time, and starts the server on a loopback port behind
// a key that only this process knows. The server never outlives tend.
package local

import (
	"cmp"
	"context"
	"io"

	"tend/internal/process/proc"
)

const (
	// DefaultModel is small enough for a laptop, is licensed under Apache 2.0,
	// was trained to call tools, and does not think aloud, which is slow on a CPU.
	DefaultModel = "unsloth/Qwen3-4B-Instruct-2507-GGUF:Q4_K_M"

	// Offer asks whether to use the default model.
	Offer = "Run Qwen3 4B on this machine, as --local does (a download of 2.5 GB the first time)?"

	// defaultWindow holds a real task, and with the default model fits in 8 GB of memory.
	defaultWindow = 16384
)

// Options say what to run. Getenv and Progress must be set.
type Options struct {
	// Model is a GGUF file, OWNER/REPO or OWNER/REPO:QUANT. Empty means DefaultModel.
	Model string
	// Window is in tokens. Zero means the default.
	Window   int
	CacheDir string
	Getenv   func(string) string
	// Environment is that of the server and its installer.
	Environment proc.Environment
	// Confirm asks a yes-or-no question. It is nil when nobody is there.
	Confirm  func(ctx context.Context, question string) bool
	Progress io.Writer
	// Interactive says that Progress is a terminal.
	Interactive bool
}

// Start returns a server that has loaded its model. The caller must Stop it.
// ctx bounds only the start.
func Start(ctx context.Context, o Options) (*Server, error) {
	// What fails quickly comes first: nobody should wait for a download to learn that it cannot run.
	source, err := parseSource(cmp.Or(o.Model, DefaultModel))
	if err != nil {
		return nil, err
	}
	program, err := findProgram(ctx, o)
	if err != nil {
		return nil, err
	}
	file := source.file
	if file == "" {
		file, err = fetch(ctx, source, o)
		if err != nil {
			return nil, err
		}
	}
	return launch(ctx, program, file, o)
}
