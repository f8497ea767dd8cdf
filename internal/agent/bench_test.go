package agent_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"tend/internal/executor/event"
	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/wire"
	"tend/internal/store/session"
	"tend/internal/testutil/modeltest"
)

// BenchmarkResume takes up 10,000 messages that were never compacted: 2,500
// turns that each have a task, a call, a result of 2 kB and an answer.
func BenchmarkResume(b *testing.B) {
	f := newFixture(b, 0)
	log, err := f.Store.Create(session.Header{ID: "long"})
	f.must(err)
	for turn := range 2500 {
		id := fmt.Sprint("call", turn)
		for _, message := range []model.Message{
			{Role: model.User, Text: lines(3)},
			{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "read", Arguments: `{"path":"a"}`}}},
			{Role: model.ToolResult, CallID: id, Text: lines(67)},
			{Role: model.Assistant, Text: lines(10)},
		} {
			f.must(log.Append(session.Entry{Message: &session.Message{Message: message}}))
		}
	}
	log.Close()
	for b.Loop() {
		f.restart()
	}
	if n := len(f.History()); n != 10_000 {
		b.Fatalf("resumed %d messages", n)
	}
}

// BenchmarkLongTurn reports the live heap early and late in a turn of 1,000
// reads of 9 kB each, in a window of 32,000 tokens.
func BenchmarkLongTurn(b *testing.B) {
	for b.Loop() {
		f := newFixture(b, 32_000)
		f.Executor.Emit = func(event.Event) {}
		f.saveSample(lines(300))
		script := make([]step, 1000)
		for i := range script {
			script[i] = func(ctx context.Context, onDelta func(model.Delta)) (model.Message, error) {
				if calls := i + 1; calls == 100 || calls == 1000 {
					var memory runtime.MemStats
					runtime.GC()
					runtime.ReadMemStats(&memory)
					b.ReportMetric(float64(memory.HeapAlloc>>10), fmt.Sprint("KiB-at-", calls))
				}
				return reading(ctx, onDelta)
			}
		}
		f.turn("Read on.", script...)
	}
}

// BenchmarkSteps is a turn that reads a new file of 1 kB at each step and is never
// compacted, over loopback. It includes the server, which only discards what it gets.
func BenchmarkSteps(b *testing.B) {
	for _, steps := range []int{200, 2000} {
		b.Run(fmt.Sprint(steps), func(b *testing.B) {
			f := newFixture(b, 0)
			for n := range steps {
				f.must(os.WriteFile(filepath.Join(f.root, fmt.Sprint(n)), []byte(lines(33)), 0o600))
			}
			var requests atomic.Int64
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				answer, n := modeltest.Text("Done."), int(requests.Add(1)-1)%(steps+1)
				if n < steps {
					answer = modeltest.Call("read", fmt.Sprintf(`{"path":"%d"}`, n))
				}
				answer(modeltest.Exchange{Writer: w, Context: r.Context(), Number: n})
			}))
			defer server.Close()
			address, err := url.Parse(server.URL)
			f.must(err)
			for b.Loop() {
				f.start(0)
				f.Executor.Emit = func(event.Event) {}
				f.Provider = chat.New(wire.Config{Endpoint: endpoint.Endpoint{URL: address}, Model: modeltest.Model}, chat.Dialect{})
				f.turn("Read on.")
			}
		})
	}
}
