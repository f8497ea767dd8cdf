package local

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tend/internal/base/fault"
)

var modelBytes = []byte("GGUF" + strings.Repeat("0123456789", 1000))

// fakeHub lists one repository, and redirects downloads to another origin as the real hub does.
type fakeHub struct {
	options  Options
	progress bytes.Buffer
	stop     func()

	mu sync.Mutex
	// downloads answer one request each. After them, the file is served properly.
	downloads []http.HandlerFunc
	ranges    []string
}

func startHub(t *testing.T, downloads ...http.HandlerFunc) *fakeHub {
	t.Helper()
	h := &fakeHub{downloads: downloads}
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect")
		}
		h.nextDownload(r)(w, r)
	}))
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer token":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path == "/api/models/o/r/tree/main":
			fmt.Fprintf(w, `[{"path":"../../Q4_K_M.gguf","size":1},{"path":"m-Q4_K_M.gguf","size":%d,"lfs":{"oid":"%x"}}]`, len(modelBytes), sha256.Sum256(modelBytes))
		case r.URL.Path == "/o/r/resolve/main/m-Q4_K_M.gguf":
			http.Redirect(w, r, storage.URL, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	}))
	h.stop = func() { site.Close(); storage.Close() }
	t.Cleanup(h.stop)
	environment := map[string]string{"HF_ENDPOINT": site.URL + "/", "HF_TOKEN": "token\n"}
	h.options = Options{CacheDir: t.TempDir(), Progress: &h.progress, Getenv: func(name string) string { return environment[name] }}
	return h
}

func (h *fakeHub) nextDownload(r *http.Request) http.HandlerFunc {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ranges = append(h.ranges, r.Header.Get("Range"))
	if len(h.downloads) == 0 {
		return func(w http.ResponseWriter, r *http.Request) {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(modelBytes))
		}
	}
	next := h.downloads[0]
	h.downloads = h.downloads[1:]
	return next
}

// sends answers with the start of a body, whatever range was asked for, and hangs up.
func sends(body []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(modelBytes)))
		_, _ = w.Write(body)
	}
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

func (h *fakeHub) fetch(ctx context.Context) (string, error) {
	return fetch(ctx, source{repository: "o/r"}, h.options)
}

func (h *fakeHub) mustFetch(t *testing.T) string {
	t.Helper()
	path, err := h.fetch(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); !bytes.Equal(got, modelBytes) {
		t.Fatalf("saved %d other bytes, %v", len(got), err)
	}
	return path
}

func TestDownloadsOnceAndThenNeedsNoNetwork(t *testing.T) {
	h := startHub(t)
	h.options.Interactive = true
	path := h.mustFetch(t)
	if want := filepath.Join(h.options.CacheDir, "models", "o", "r", "m-Q4_K_M.gguf"); path != want {
		t.Errorf("saved as %s, want %s", path, want)
	}
	for ; path != h.options.CacheDir && runtime.GOOS != "windows"; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not owner-only: %v", path, err)
		}
	}
	if shown := h.progress.String(); !strings.Contains(shown, "\r[========================] 100%") {
		t.Errorf("progress %q", shown)
	}
	h.stop()
	h.mustFetch(t)
}

func TestResumes(t *testing.T) {
	t.Run("after a broken connection", func(t *testing.T) {
		h := startHub(t, sends(modelBytes[:4000]))
		h.mustFetch(t)
		if want := []string{"bytes=0-", "bytes=4000-"}; !slices.Equal(h.ranges, want) || strings.Contains(h.progress.String(), "\r") {
			t.Errorf("asked for %q and showed %q", h.ranges, h.progress.String())
		}
	})
	t.Run("in the next run", func(t *testing.T) {
		h := startHub(t, sends(modelBytes[:4000]), status(http.StatusBadGateway))
		if _, err := h.fetch(t.Context()); !fault.Is(err, fault.Unavailable) {
			t.Fatalf("error %v", err)
		}
		h.mustFetch(t)
		if last := h.ranges[len(h.ranges)-1]; last != "bytes=4000-" {
			t.Errorf("asked for %q", last)
		}
	})
	t.Run("from the start if the mirror cannot", func(t *testing.T) {
		startHub(t, sends(modelBytes[:4000]), sends(modelBytes)).mustFetch(t)
	})
	t.Run("but not for ever", func(t *testing.T) {
		h := startHub(t, slices.Repeat([]http.HandlerFunc{sends(modelBytes[:4000])}, 4)...)
		if _, err := h.fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "run again to resume") {
			t.Errorf("error %v", err)
		}
	})
}

func TestDamagedDownloadIsThrownAway(t *testing.T) {
	h := startHub(t, sends(make([]byte, len(modelBytes))))
	if _, err := h.fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "SHA-256") {
		t.Fatalf("error %v", err)
	}
	h.mustFetch(t)
}

func TestTwoRunsShareOneDownload(t *testing.T) {
	h := startHub(t)
	h.options.Progress = io.Discard
	var runs sync.WaitGroup
	for range 2 {
		runs.Go(func() {
			if _, err := h.fetch(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	h.mustFetch(t)
	if len(h.ranges) != 1 {
		t.Errorf("downloads %q", h.ranges)
	}
}

func TestHubErrorsNameTheNextStep(t *testing.T) {
	h := startHub(t)
	for says, s := range map[string]source{"HF_TOKEN": {repository: "o/gated"}, `among "m-Q4_K_M.gguf"`: {repository: "o/r", quant: "Q2"}} {
		if _, err := fetch(t.Context(), s, h.options); !fault.Is(err, fault.NotFound) || !strings.Contains(err.Error(), says) {
			t.Errorf("error %v; want one with %q", err, says)
		}
	}
	h.stop()
	if _, err := h.fetch(t.Context()); err == nil || !strings.Contains(err.Error(), "HF_ENDPOINT") {
		t.Errorf("error %v", err)
	}
}
