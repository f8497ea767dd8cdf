//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"tend/internal/testutil/modeltest"
)

const (
	lastLine    = "the small file ends here"
	finalAnswer = "Every file was read."
)

// model answers by what a request holds, since Crush also asks for a title at
// a moment of its own. It only counts bytes, so its own time stays out of the figures.
type model struct {
	*httptest.Server
	script atomic.Pointer[script]
}

// script is the turn that is running.
type script struct {
	agent        *agent
	reads        int
	firstRequest atomic.Int64
}

func startModel() *model {
	m := &model{}
	m.Server = httptest.NewServer(m)
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, body); err != nil || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		http.NotFound(w, r)
		return
	}
	results := bytes.Count(body, []byte(`"tool_call_id"`))
	m.script.Load().answer(body, results)(modeltest.Exchange{Writer: w, Context: r.Context(), Number: results})
}

func (s *script) answer(body []byte, results int) modeltest.Step {
	if !bytes.Contains(body, []byte(`"tools":[{`)) {
		return modeltest.Text("A title")
	}
	s.firstRequest.CompareAndSwap(0, int64(len(body)))
	switch {
	case results < s.reads:
		return modeltest.Call(s.agent.readTool, fmt.Sprintf(`{%q:%q}`, s.agent.pathArgument, smallFile(results)))
	case bytes.Count(body, []byte(lastLine)) < s.reads:
		return modeltest.Text("A read did not return its file.")
	default:
		return modeltest.Text(finalAnswer)
	}
}
