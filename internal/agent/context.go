package agent

import (
	"cmp"
	"fmt"
	"sync"

	"tend/internal/model"
	"tend/internal/store/session"
)

const (
	// cautiousBytesPerToken turns a share of the window into a budget for text.
	cautiousBytesPerToken = 3
	// The estimates for what is not text.
	tokensPerImage   = 1500
	tokensPerMessage = 6
)

// Context says where the tokens of the next request go. The figures are
// estimates from sizes, scaled to the count that the server last reported.
type Context struct {
	// Window is 0 if it is not known.
	Window int
	// Used is the sum of the parts.
	Used int
	// Parts always has the same names, in the same order.
	Parts []ContextPart
	// Sent is the input of this run's requests, as the server counted it, and Cached what of that it read from its cache.
	Sent, Cached int
}

// CacheShare returns a sentence on the cache, or nothing if no request has been counted.
func (c Context) CacheShare() string {
	if c.Sent == 0 {
		return ""
	}
	return fmt.Sprintf("%d%% of the %d tokens sent so far were read from the cache", 100*c.Cached/c.Sent, c.Sent)
}

// ContextPart is one kind of content.
type ContextPart struct {
	Name   string
	Tokens int
}

// Context is quick, whatever the length of the history, and safe during a turn.
func (a *Agent) Context() Context {
	g := &a.gauge
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.frame == (frame{}) { // nothing was sent yet
		g.frame = measureFrame(a.basePrompt(), a.Executor.Toolset.Offered())
		g.window = a.Info.Window
	}
	report := Context{Window: g.window, Sent: g.counted.Input, Cached: g.counted.Cached, Parts: []ContextPart{
		{"system prompt", g.frame.system}, {"tool definitions", g.frame.tools}, {"summary", g.talk.summary},
		{"your messages", g.talk.user}, {"attached files", g.talk.attached}, {"images", g.talk.images},
		{"answers and calls", g.talk.answers}, {"tool output", g.talk.results},
	}}
	for i := range report.Parts {
		report.Parts[i].Tokens = g.scaled(report.Parts[i].Tokens)
		report.Used += report.Parts[i].Tokens
	}
	return report
}

// gauge keeps a running estimate of the request's size.
type gauge struct {
	mu     sync.Mutex
	window int
	frame  frame
	talk   talk
	// scale is real tokens for each estimated one, or 0 until a server has counted.
	scale float64
	// counted sums what the server reported.
	counted model.Usage
}

// frame is the estimate for what every request carries, talk that for the history.
type (
	frame struct{ system, tools int }
	talk  struct{ summary, user, attached, images, answers, results int }
)

// estimate is a little high for prose, about right for code, and low for digits.
func estimate(bytes int) int { return bytes * 2 / 7 }

func measureFrame(system string, tools []model.Tool) frame {
	measured := frame{system: estimate(len(system)) + tokensPerMessage}
	for _, t := range tools {
		measured.tools += estimate(len(t.Name)+len(t.Description)+len(t.Schema)) + 2*tokensPerMessage
	}
	return measured
}

func (t *talk) add(m session.Message, blind bool) {
	tokens := estimate(len(m.Text)+len(m.Reasoning)) + tokensPerMessage
	for _, call := range m.Calls {
		tokens += estimate(len(call.Name)+len(call.Arguments)) + tokensPerMessage
	}
	if !blind {
		t.images += len(m.Images) * tokensPerImage
	}
	switch {
	case m.Digest != nil:
		t.summary += tokens
	case m.Role == model.Assistant:
		t.answers += tokens
	case m.Role == model.ToolResult:
		t.results += tokens
	default:
		typed := min(tokens, estimate(len(m.Typed))+tokensPerMessage)
		t.user = t.user + typed
		t.attached = t.attached + tokens - typed
	}
}

func (t talk) total() int { return t.summary + t.user + t.attached + t.images + t.answers + t.results }

func (g *gauge) scaled(estimated int) int { return int(float64(estimated) * cmp.Or(g.scale, 1)) }

// tokens and bytes convert by what the server has counted.
func (g *gauge) tokens(estimated int) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.scaled(estimated)
}

func (g *gauge) bytes(tokens int) int {
	const sample = 7000
	return tokens * sample / g.tokens(estimate(sample))
}

// sizeOf returns the tokens of a request with another history.
func (a *Agent) sizeOf(history []session.Message) int {
	counted := count(history, a.Info.Blind)
	g := &a.gauge
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.scaled(g.frame.system + g.frame.tools + counted.total())
}

func count(history []session.Message, blind bool) talk {
	var counted talk
	for _, message := range history {
		counted.add(message, blind)
	}
	return counted
}

func (g *gauge) add(info model.Info, message session.Message) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.window = info.Window
	g.talk.add(message, info.Blind)
}

func (g *gauge) recount(info model.Info, history []session.Message) {
	counted := count(history, info.Blind)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.window = info.Window
	g.talk = counted
}

func (g *gauge) setFrame(system string, tools []model.Tool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.frame = measureFrame(system, tools)
}

// calibrate takes the server's count of the request that was just answered. A
// count far below the estimate is of a prompt that the server cut.
func (g *gauge) calibrate(usage model.Usage) {
	const lowestScale = 0.6
	g.mu.Lock()
	defer g.mu.Unlock()
	g.counted = g.counted.Plus(usage)
	if reported := usage.Input; reported > 0 {
		g.scale = max(lowestScale, float64(reported)/float64(g.frame.system+g.frame.tools+g.talk.total()))
	}
}

func (g *gauge) forgetScale() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.scale = 0
}
