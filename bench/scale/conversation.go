//go:build linux

package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"

	"tend/bench/measure"
	"tend/internal/model"
	"tend/internal/store/session"
	"tend/internal/testutil/modeltest"
)

// conversation was never compacted, so all of it is loaded and sent.
func conversation(p measure.Project, messages int, report reporter) {
	store := session.Store{Dir: filepath.Join(p.Home, "state", "sessions"), Project: p.Root}
	log := measure.Must(store.Create(session.Header{ID: "long"}))
	for turn := range messages / 4 {
		id := fmt.Sprint("call", turn)
		for _, message := range []model.Message{
			{Role: model.User, Text: fmt.Sprint("Look at part ", turn)},
			{Role: model.Assistant, Calls: []model.Call{{ID: id, Name: "read", Arguments: `{"path":"a"}`}}},
			{Role: model.ToolResult, CallID: id, Text: strings.Repeat("a line of the file that was read\n", 60)},
			{Role: model.Assistant, Text: "It is as it should be."},
		} {
			measure.Check(log.Append(session.Entry{Message: &session.Message{Message: message}}))
		}
	}
	log.Close()

	// modeltest's own server keeps its requests, and would outgrow tend.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		measure.Must(io.Copy(io.Discard, r.Body))
		modeltest.Text("Going on.")(modeltest.Exchange{Writer: w, Context: r.Context()})
	}))
	defer server.Close()
	report("Resuming, and one turn", p.Expect("Going on.", "", p.Tend, "run", "--resume", "long", "Go on", "--base-url", server.URL+"/v1", "--model", modeltest.Model))
	report("`recall`", p.Expect("1234", `{"query":"part 1234"}`, p.Tend, "tool", "recall", "-"))
	report("`tend sessions export`", p.Run("", p.Tend, "sessions", "export", "long"))
}
