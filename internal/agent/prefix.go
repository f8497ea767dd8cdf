package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tend/internal/model"
	"tend/internal/store/session"
)

// preparePrefix fixes the system prompt and the tools before a conversation's first message. One that
// is taken up again keeps them, and hears of what has changed in its next message.
func (a *Agent) preparePrefix(ctx context.Context, rights string) {
	switch {
	case a.prefix == nil || !strings.HasPrefix(a.prefix.System, a.basePrompt()): // as under another profile
		a.loadAwaited(ctx)
		a.prefix = &session.Prefix{System: a.systemPrompt(rights), Rights: rights, Tools: a.Executor.Toolset.Offered()}
		if len(a.history) > 0 {
			a.startOver(a.history)
		}
	case a.restored:
		a.amendPrompt()
	}
	a.restored = false
}

func (a *Agent) amendPrompt() {
	prefix := *a.prefix
	known := cmp.Or(prefix.Amended, prefix.System)
	prefix.Amended = a.systemPrompt(prefix.Rights)
	if prefix.Amended == known {
		return
	}
	// The rights in the prompt may be out of date, and are told by themselves.
	before := strings.Replace(known, prefix.Rights, "", 1)
	after := strings.Replace(prefix.Amended, prefix.Rights, "", 1)
	if gone := linesOnlyIn(before, after); gone != "" {
		a.news = append(a.news, "These lines of the system prompt no longer hold:\n"+gone)
	}
	if added := linesOnlyIn(after, before); added != "" {
		a.news = append(a.news, "The system prompt has these new lines:\n"+added)
	}
	a.prefix = &prefix
}

func linesOnlyIn(text, other string) string {
	others := strings.Split(other, "\n")
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return slices.Contains(others, line) }), "\n")
}

// startOver replaces the history. As that loses the cache anyway, the prefix takes in what messages had added to it.
func (a *Agent) startOver(history []session.Message) {
	history = slices.Clone(history)
	for i := range history {
		history[i].Tools = nil
		if history[i].Echo.Bound() {
			history[i].Echo = model.Echo{}
		}
	}
	if old := a.prefix; old != nil {
		a.prefix = &session.Prefix{System: cmp.Or(old.Amended, old.System), Rights: old.Rights, Tools: a.Executor.Toolset.Offered()}
	}
	a.rewrite(history)
}

// request returns what the model is to be sent next.
func (a *Agent) request() model.Request {
	for _, message := range a.history[len(a.sent):] {
		a.sent = append(a.sent, message.Message)
	}
	return model.Request{System: a.prefix.System, Tools: a.prefix.Tools, Messages: slices.Clip(a.sent), Effort: a.Effort, CacheKey: a.Session}
}

// untoldTools returns the tools on offer that the model has not heard of.
func (a *Agent) untoldTools() []model.Tool {
	told := a.request().AllTools()
	var untold []model.Tool
	for _, offered := range a.Executor.Toolset.Offered() {
		if !slices.ContainsFunc(told, func(t model.Tool) bool { return t.Name == offered.Name }) {
			untold = append(untold, offered)
		}
	}
	return untold
}

// toolsRedefined reports whether a tool is no longer what the model was told, as after its server's update.
// The list of names in load_tools follows the mode, and does not count.
func (a *Agent) toolsRedefined() bool {
	told := a.request().AllTools()
	return slices.ContainsFunc(a.Executor.Toolset.Offered(), func(offered model.Tool) bool {
		return offered.Name != model.LoadTools &&
			slices.ContainsFunc(told, func(t model.Tool) bool { return t.Name == offered.Name && !t.Equal(offered) })
	})
}

// answersLoading reports whether a message is the result of a call to load_tools.
func (a *Agent) answersLoading(result model.Message) bool {
	for _, earlier := range slices.Backward(a.history) {
		if earlier.Role != model.ToolResult {
			at := slices.IndexFunc(earlier.Calls, func(call model.Call) bool { return call.ID == result.CallID })
			return at >= 0 && a.Executor.Toolset.AsMeant(earlier.Calls[at]).Name == model.LoadTools
		}
	}
	return false
}

// newlyLoadable returns a sentence on the tools that load_tools has gained since it was declared, or nothing.
func (a *Agent) newlyLoadable() string {
	at := slices.IndexFunc(a.prefix.Tools, func(t model.Tool) bool { return t.Name == model.LoadTools })
	if at < 0 {
		return ""
	}
	listed := strings.Fields(strings.ReplaceAll(a.prefix.Tools[at].Description, ",", " "))
	var names []string
	for _, t := range a.Executor.Toolset.OnDemand() {
		if !slices.Contains(listed, t.Name) {
			names = append(names, t.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return " " + model.LoadTools + " also has: " + strings.Join(names, ", ") + "."
}
