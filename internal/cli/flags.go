package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"tend/internal/config"
	"tend/internal/executor/policy"
)

// flags are accepted before or after any command.
type flags struct {
	set *pflag.FlagSet

	hosts                    []string
	cwd                      string
	roots, images            []string
	choice                   config.Choice
	resume, effort           string
	local, latest            bool
	window, maxSteps         int
	allowWrite, allowCommand bool
	sandbox                  string
	approve, profile         string
	yes, plan, json          bool
}

func (f *flags) register(set *pflag.FlagSet) {
	f.set = set
	set.StringVar(&f.cwd, "cwd", ".", "the project root")
	set.StringArrayVar(&f.roots, "root", nil, "one more `folder` that tools may read and change (repeats)")
	set.StringArrayVar(&f.images, "image", nil, "an image `file` to send with the first message (repeats)")
	set.StringVar(&f.choice.Provider, "provider", "", "who serves the model, such as openai or ollama")
	set.StringVar(&f.choice.Model, "model", "", "the model's id; with --local, a Hugging Face repository or a GGUF file")
	set.StringVar(&f.choice.BaseURL, "base-url", "", "an OpenAI-compatible server, keyed by TEND_API_KEY")
	set.StringVar(&f.choice.API, "api", "", "the server's wire format: chat, messages or responses")
	set.BoolVar(&f.local, "local", false, "start a llama.cpp server for this run")
	set.IntVar(&f.window, "context-window", 0, "the model's window, in `tokens`")
	set.StringVar(&f.effort, "effort", "", "how hard the model thinks: off, low, medium, high or max")
	set.IntVar(&f.maxSteps, "max-steps", 0, "the most model requests in one turn (default 200)")
	set.BoolVar(&f.allowWrite, "allow-write", false, "offer the tools that change files (on in a conversation)")
	set.BoolVar(&f.allowCommand, "allow-command", false, "offer the tools that run commands (on in a conversation)")
	set.StringArrayVar(&f.hosts, "allow-host", nil, "approve requests to this `HOST[:PORT]`, a private address too (repeats)")
	set.StringVar(&f.approve, "approve", string(policy.Ask), "what needs no question: ask (nothing), edits, undoable (whatever can be taken back) or all")
	set.BoolVarP(&f.yes, "yes", "y", false, "the same as --approve all")
	set.StringVar(&f.sandbox, "sandbox", "auto", "which commands are confined: auto (those that pass without a question), on or off")
	set.BoolVar(&f.plan, "plan", false, "only read, whatever else is allowed")
	set.StringVar(&f.profile, "profile", "code", "the tools and their scope: code or organize")
	set.BoolVarP(&f.latest, "continue", "c", false, "go on with this project's latest conversation")
	set.StringVar(&f.resume, "resume", "", "go on with the conversation whose `id` starts so")
	set.BoolVar(&f.json, "json", false, "print machine output")
}

func (f *flags) validate() error {
	if f.yes && f.set.Changed("approve") && f.approve != string(policy.All) {
		return usagef("--yes and --approve %s contradict each other. Give one of them.", f.approve)
	}
	return cmp.Or(
		f.oneConversation(),
		oneOf("--approve", f.approve, "ask", "edits", "undoable", "all"),
		oneOf("--sandbox", f.sandbox, "auto", "on", "off"),
		oneOf("--effort", cmp.Or(f.effort, "medium"), "off", "low", "medium", "high", "max"),
		oneOf("--profile", f.profile, "code", "organize"),
		f.positive("max-steps", f.maxSteps),
		f.positive("context-window", f.window),
	)
}

func (f *flags) oneConversation() error {
	if f.latest && f.set.Changed("resume") {
		return usagef("--continue and --resume each name a conversation. Give one of them.")
	}
	return nil
}

func oneOf(flag, value string, allowed ...string) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return usagef("%s takes one of %s, not %q.", flag, strings.Join(allowed, ", "), value)
}

func (f *flags) positive(name string, value int) error {
	if f.set.Changed(name) && value < 1 {
		return usagef("--%s takes a number above 0, not %d.", name, value)
	}
	return nil
}

// mode returns the gates. open is the default of those that no flag names.
func (f *flags) mode(open bool) policy.Mode {
	mode := policy.Mode{
		AllowWrite:   f.allowWrite || open && !f.set.Changed("allow-write"),
		AllowCommand: f.allowCommand || open && !f.set.Changed("allow-command"),
		Approve:      policy.Approval(f.approve), Plan: f.plan, Organize: f.profile == "organize",
	}
	if f.yes {
		mode.Approve = policy.All
	}
	return mode
}
