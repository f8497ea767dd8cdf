package agent_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"tend/internal/event"
	"tend/internal/model"
	"tend/internal/session"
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
