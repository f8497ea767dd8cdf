package agent

import "tend/internal/session"

// add appends a message to the history.
func (a *Agent) add(message session.Message) {
	a.history = append(a.history, message)
	a.gauge.add(a.Info, message)
}

// setHistory replaces the history.
func (a *Agent) setHistory(history []session.Message) {
	a.history = history
	a.gauge.recount(a.Info, history)
}
