// Package modeltest is a scripted model for tests and benchmarks: a real
// server on loopback that answers each request with the next step of its
// script and remembers what it was sent. It speaks chat completions, Messages
// and Responses, and holds the last two to their documented rules.
//
//	server := modeltest.Start(
//		modeltest.Call("read", `{"path":"go.mod"}`),
//		modeltest.Text("It is a Go module."),
//	)
//	defer server.Close()
//	// run tend with server.Flags(), then look at server.Last().Results()
package modeltest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Model is the name of the server's only model.
const Model = "scripted"

// Server plays a script. When the script is over it says "Done.".
type Server struct {
	// URL is the base URL of the API.
	URL string

	http *httptest.Server

	mu       sync.Mutex
	rules    []Rule
	steps    []Step
	received []received
}

// received is a request as it arrived. It is decoded only when somebody looks
// at it, so that a benchmark measures tend and not the server.
type received struct {
	api    API
	raw    []byte
	header http.Header
}

// Start listens on a free loopback port. The caller must Close the server.
func Start(steps ...Step) *Server {
	s := &Server{steps: steps}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server, dropping any response in progress.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Flags are the command-line flags that point tend at the server.
func (s *Server) Flags() []string { return []string{"--base-url", s.URL, "--model", Model} }

// Add appends steps to the script.
func (s *Server) Add(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, steps...)
}

// Requests returns every request so far, oldest first.
func (s *Server) Requests() []Request {
	all := s.snapshot()
	requests := make([]Request, len(all))
	for i, r := range all {
		requests[i] = r.decode()
	}
	return requests
}

// Last returns the latest request, or the zero Request if there was none.
func (s *Server) Last() Request {
	all := s.snapshot()
	if len(all) == 0 {
		return Request{}
	}
	return all[len(all)-1].decode()
}

func (s *Server) snapshot() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.received
}

// ServeHTTP answers a request for a response with the next step, and all else with 404.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	api, known := apiAt(r.URL.Path)
	if r.Method != http.MethodPost || !known {
		http.NotFound(w, r)
		return
	}
	raw := make([]byte, max(r.ContentLength, 0))
	if _, err := io.ReadFull(r.Body, raw); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := received{api: api, raw: raw, header: r.Header}
	if err := s.judge(request); err != nil {
		http.Error(w, `{"error":{"type":"invalid_request_error","message":`+quote(err.Error())+"}}", http.StatusBadRequest)
		return
	}
	step, number := s.next(request)
	step(Exchange{Writer: w, Context: r.Context(), Number: number, request: request})
}

func (s *Server) next(request received) (step Step, number int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.received = append(s.received, request)
	step = Text("Done.")
	if len(s.steps) > 0 {
		step, s.steps = s.steps[0], s.steps[1:]
	}
	return step, len(s.received)
}
