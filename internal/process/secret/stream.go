package secret

// Stream passes text on without its secrets, however it is split into writes.
// It is not safe for concurrent use.
type Stream struct {
	redactor *Redactor
	out      func([]byte)
	// held may be the start of a secret.
	held   string
	origin origin
}

// Stream returns a writer to out, which must be flushed at its end.
func (r *Redactor) Stream(out func([]byte)) *Stream { return &Stream{redactor: r, out: out} }

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) {
	if s.redactor == nil {
		s.out(p)
		return len(p), nil
	}
	text := s.held + string(p)
	known := s.look(text)
	decided := len(text) - known.undecided(text)
	s.held = text[decided:]
	s.pass(known, text[:decided])
	return len(p), nil
}

// Flush passes on what was held back.
func (s *Stream) Flush() {
	if s.held != "" {
		s.pass(s.look(""), s.held)
		s.held = ""
	}
}

// look also finds a secret that the running command has only just saved.
func (s *Stream) look(text string) *matcher {
	r := s.redactor
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rested() {
		r.refresh()
	}
	r.follow(text, &s.origin)
	return r.built()
}

func (s *Stream) pass(known *matcher, text string) {
	if text != "" {
		s.out([]byte(replace(text, known.find(text))))
	}
}
