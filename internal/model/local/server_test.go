//go:build unix

package local

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary, under another name, stand in for other programs.
func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case programName:
		fakeLlamaServer()
	case "micromamba":
		fakeInstaller(os.Args[4])
	case "tend":
		serveUntilKilled(os.Args[1])
	default:
		m.Run()
	}
}

// fakeLlamaServer behaves as its model's name says, and serves its own settings.
func fakeLlamaServer() {
	flags := flag.NewFlagSet(programName, flag.ExitOnError)
	model, host, port, window := flags.String("model", "", ""), flags.String("host", "", ""), flags.String("port", "", ""), flags.Int("ctx-size", 0, "")
	flags.Int("parallel", 0, "")
	flags.Bool("jinja", false, "")
	_ = flags.Parse(os.Args[1:])
	if strings.HasSuffix(*model, "unknown.gguf") {
		log.Fatal(strings.Repeat("loading\n", 5000), "unknown \x1bmodel architecture")
	}
	log.Fatal(http.ListenAndServe(*host+":"+*port, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if strings.HasSuffix(*model, "slow.gguf") {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		fmt.Fprintln(w, *host, *window, os.Getenv("LLAMA_API_KEY"))
	})))
}

func fakeInstaller(prefix string) {
	self, err := os.Executable()
	if err := errors.Join(err, os.MkdirAll(prefix+"/bin", 0o700), os.Symlink(self, prefix+"/bin/"+programName)); err != nil {
		log.Fatal(err)
	}
}

func serveUntilKilled(model string) {
	server, err := Start(context.Background(), Options{Model: model, Getenv: os.Getenv, Progress: io.Discard})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.URL.Host)
	<-server.exited
}

// machine has only the given programs on its PATH, and a model file.
func machine(t *testing.T, model string, programs ...string) Options {
	t.Helper()
	folder := t.TempDir()
	t.Setenv("PATH", folder)
	self, err := os.Executable()
	for _, program := range programs {
		err = errors.Join(err, os.Symlink(self, filepath.Join(folder, program)))
	}
	model = filepath.Join(folder, model)
	if err := errors.Join(err, os.WriteFile(model, modelBytes, 0o600)); err != nil {
		t.Fatal(err)
	}
	return Options{Model: model, CacheDir: filepath.Join(folder, "cache"), Getenv: os.Getenv, Progress: io.Discard}
}

// connectTo returns a connection that the server has accepted, and its first answer.
func connectTo(t *testing.T, host string) (net.Conn, string) {
	t.Helper()
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", host)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	fmt.Fprint(connection, "GET / HTTP/1.1\r\nHost: local\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(connection), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return connection, strings.TrimSpace(string(answer))
}

func awaitHangUp(t *testing.T, connection net.Conn) {
	t.Helper()
	_ = connection.SetDeadline(time.Now().Add(10 * time.Second))
	if _, err := io.ReadAll(connection); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the server is still running")
	}
}

func TestStartsOnLoopbackAndStops(t *testing.T) {
	o := machine(t, "a model.gguf", programName)
	o.Window = 5000
	ctx, cancel := context.WithCancel(t.Context())
	server, err := Start(ctx, o)
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	defer server.Stop()
	connection, settings := connectTo(t, server.URL.Host)
	if settings != "127.0.0.1 5000 "+server.Key || server.Model != "a model" || server.Crash() != nil {
		t.Errorf("settings %q, model %q, crash %v", settings, server.Model, server.Crash())
	}
	server.Stop()
	awaitHangUp(t, connection)
}

func TestServerDiesWithAKilledTend(t *testing.T) {
	o := machine(t, "m.gguf", programName, "tend")
	tend := exec.CommandContext(t.Context(), "tend", o.Model)
	output, err := tend.StdoutPipe()
	if err := errors.Join(err, tend.Start()); err != nil {
		t.Fatal(err)
	}
	var host string
	if _, err := fmt.Fscan(output, &host); err != nil {
		t.Fatal(err)
	}
	connection, _ := connectTo(t, host)
	_ = tend.Process.Kill()
	_ = tend.Wait()
	awaitHangUp(t, connection)
}

func TestFailedStartShowsTheEndOfTheLog(t *testing.T) {
	_, err := Start(t.Context(), machine(t, "unknown.gguf", programName))
	if err == nil || !strings.HasSuffix(err.Error(), "loading\n  unknown model architecture") || len(err.Error()) > 500 {
		t.Errorf("error %v", err)
	}
}

func TestLoadingCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, err := Start(ctx, machine(t, "slow.gguf", programName)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("error %v", err)
	}
}

func TestInstallsOnlyWhenAPersonAgrees(t *testing.T) {
	o := machine(t, "m.gguf", "micromamba")
	for _, o.Confirm = range []func(context.Context, string) bool{nil, func(context.Context, string) bool { return false }} {
		if _, err := Start(t.Context(), o); err == nil || !strings.Contains(err.Error(), "Install it with `micromamba create") {
			t.Errorf("error %v", err)
		}
	}
	var questions []string
	o.Confirm = func(_ context.Context, question string) bool {
		questions = append(questions, question)
		return true
	}
	for range 2 {
		server, err := Start(t.Context(), o)
		if err != nil {
			t.Fatal(err)
		}
		server.Stop()
	}
	if len(questions) != 1 || !strings.Contains(questions[0], "micromamba create") {
		t.Errorf("questions %q", questions)
	}
}
