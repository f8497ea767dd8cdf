package main

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"tend/internal/testutil/modeltest"
)

// proxy stands between an agent and the model, and keeps each request that was answered.
// Paths pass as they are, so that tend also reaches what a server has beside its chat completions.
type proxy struct {
	*httptest.Server
	mutex    sync.Mutex
	requests [][]byte
}

func startProxy(target *url.URL, key string) *proxy {
	p := &proxy{}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward := httputil.ReverseProxy{
			Rewrite: func(request *httputil.ProxyRequest) {
				request.SetURL(&url.URL{Scheme: target.Scheme, Host: target.Host, RawQuery: target.RawQuery})
				request.Out.Header.Del("Authorization")
				if key != "" {
					request.Out.Header.Set("Authorization", "Bearer "+key)
				}
			},
			ModifyResponse: func(response *http.Response) error {
				if response.StatusCode == http.StatusOK && strings.HasSuffix(r.URL.Path, "/chat/completions") {
					p.mutex.Lock()
					defer p.mutex.Unlock()
					p.requests = append(p.requests, bytes.TrimSpace(body))
				}
				return nil
			},
		}
		forward.ServeHTTP(w, r)
	}))
	return p
}

type traffic struct {
	Requests     int `json:"requests"`
	Calls        int `json:"calls"`
	FailedCalls  int `json:"failed_calls"`
	FirstRequest int `json:"first_request"`
	Bytes        int `json:"bytes"`
	// Weighted counts the tools and messages that repeat the request before at a tenth.
	Weighted int `json:"weighted_bytes"`
}

type request struct {
	Tools    json.RawMessage
	Messages []json.RawMessage
}

// repeated is the size of the prefix that a cache would hold from the earlier request.
func (r request) repeated(earlier request) int {
	if !bytes.Equal(r.Tools, earlier.Tools) {
		return 0
	}
	size := len(r.Tools)
	for i, message := range r.Messages {
		if i >= len(earlier.Messages) || !bytes.Equal(message, earlier.Messages[i]) {
			break
		}
		size += len(message)
	}
	return size
}

// call is a tool call with its result.
type call struct {
	ID       string
	Function modeltest.ToolCall
	result   string
}

type message struct {
	Content modeltest.Content
	Calls   []*call `json:"tool_calls"`
	CallID  string  `json:"tool_call_id"`
}

// The wire format does not mark failures, so they are known by each agent's wording.
var (
	refusal     = regexp.MustCompile(`^(error\[|Validation failed|Tool \S+ not found)`)
	fileFailure = regexp.MustCompile(`^(E[A-Z]{4,}: |Could not (find|edit)|Found \d+ occurrences|No changes made|Offset \d+ is beyond|Edit tool input|edits\[\d+\]|oldText must)`)
	timeout     = regexp.MustCompile(`Command timed out after \d+ seconds$`)
)

// failed is false for a command that ran to its end, whatever its exit status.
func (c call) failed() bool {
	if c.Function.Name == "bash" {
		return refusal.MatchString(c.result) || timeout.MatchString(c.result)
	}
	return refusal.MatchString(c.result) || fileFailure.MatchString(c.result)
}

// analyse counts the requests, and returns the calls of each response that had any.
func analyse(bodies [][]byte) (traffic, [][]*call, error) {
	t := traffic{Requests: len(bodies)}
	var steps [][]*call
	var earlier request
	calls := map[string]*call{}
	for i, body := range bodies {
		var r request
		if err := json.Unmarshal(body, &r); err != nil {
			return t, nil, err
		}
		if i == 0 {
			t.FirstRequest = len(body)
		}
		t.Bytes += len(body)
		t.Weighted += len(body) - r.repeated(earlier)*9/10
		earlier = r
		for _, raw := range r.Messages {
			var m message
			if err := json.Unmarshal(raw, &m); err != nil {
				return t, nil, err
			}
			if len(m.Calls) > 0 && calls[m.Calls[0].ID] == nil {
				steps = append(steps, m.Calls)
				for _, c := range m.Calls {
					calls[c.ID] = c
				}
			}
			if c := calls[m.CallID]; c != nil && c.result == "" {
				c.result = m.Content.Text
			}
		}
	}
	t.Calls = len(calls)
	for _, c := range calls {
		if c.failed() {
			t.FailedCalls++
		}
	}
	return t, steps, nil
}
