package pdf

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	// maxMemory is what pdfium may use for one document, inflated streams included.
	maxMemory = 256 << 20
	wasmPage  = 64 << 10
	// maxOpen is how many documents are open at once. Others wait.
	maxOpen = 4
)

// engine is compiled for the first PDF, and lasts as long as the process.
var engine struct {
	once  sync.Once
	ready chan struct{}
	pool  pdfium.Pool
	err   error
}

// newInstance returns a pdfium with a memory of its own.
func newInstance(ctx context.Context, cache string) (pdfium.Pdfium, error) {
	engine.once.Do(func() {
		engine.ready = make(chan struct{})
		go func() {
			defer close(engine.ready)
			engine.pool, engine.err = compileCached(cache)
			debug.FreeOSMemory() // what the compiler used would add to what the document needs
		}()
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-engine.ready:
	}
	if engine.err != nil {
		return nil, engine.err
	}
	return engine.pool.GetInstanceWithContext(ctx)
}

// compileCached keeps the machine code, which takes seconds to make. A cache
// that is damaged or cannot be written only costs that time again.
func compileCached(cache string) (pdfium.Pool, error) {
	if cache != "" {
		folder := filepath.Join(cache, "pdfium")
		if compiled, err := wazero.NewCompilationCacheWithDir(folder); err == nil {
			if pool, err := compile(compiled); err == nil {
				return pool, nil
			}
		}
		_ = os.RemoveAll(folder)
	}
	return compile(nil)
}

func compile(cache wazero.CompilationCache) (pdfium.Pool, error) {
	ctx := experimental.WithMemoryAllocator(context.Background(), experimental.MemoryAllocatorFunc(newMemory))
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(ctx, runtime.GOMAXPROCS(0)),
		MaxTotal: maxOpen,
		FSConfig: wazero.NewFSConfig(), // no files at all; the default is the whole disk
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithCompilationCache(cache).
			WithMemoryLimitPages(maxMemory / wasmPage).
			WithDebugInfoEnabled(false).
			// This is slower, but a page that never ends could otherwise not be stopped.
			WithCloseOnContextDone(true),
	})
}
