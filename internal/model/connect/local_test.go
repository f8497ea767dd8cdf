//go:build unix

package connect_test

import (
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tend/internal/model"
	"tend/internal/model/connect"
)

// TestMain lets the test binary stand in for a llama-server that dies on its first completion.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "llama-server" {
		m.Run()
		return
	}
	port := os.Args[slices.Index(os.Args, "--port")+1]
	log.Fatal(http.ListenAndServe("127.0.0.1:"+port, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+os.Getenv("LLAMA_API_KEY"):
		case r.URL.Path == "/props":
			_, _ = io.WriteString(w, `{"default_generation_settings":{"n_ctx":2048}}`)
		default:
			log.Fatal("out of memory")
		}
	})))
}

func TestLocalServerTellsItsWindowAndItsCrash(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	file := filepath.Join(folder, "tiny.gguf")
	self, err := os.Executable()
	if err := errors.Join(err, os.Symlink(self, filepath.Join(folder, "llama-server")), os.WriteFile(file, []byte("GGUF"), 0o600)); err != nil {
		t.Fatal(err)
	}
	connection := mustOpen(t, options(connect.Options{Local: true, Model: file, Window: 9000}))
	if want := (model.Info{Provider: "local", Model: "tiny", Window: 2048}); connection.Info != want {
		t.Errorf("info %+v, want %+v", connection.Info, want)
	}
	if _, err := connection.Stream(t.Context(), model.Request{}, func(model.Delta) {}); err == nil || !strings.HasSuffix(err.Error(), "out of memory") {
		t.Errorf("error %v", err)
	}
}
