package policy

import (
	"slices"

	"tend/internal/config"
	"tend/internal/process/shell"
)

// WithSaved adds a project's saved rules, and puts the answers that save one on
// offer. They are read for each decision, as another tend may have changed them.
func (r Rules) WithSaved(saved config.Saved) Rules {
	r.saved = saved
	return r
}

// allowedCommands returns the allow rules of the settings, and the saved ones.
func (r Rules) allowedCommands() []shell.Phrase {
	phrases := slices.Clone(r.allow.commands)
	for _, entry := range r.saved.Entries() {
		if len(entry.Command) > 0 {
			phrases = append(phrases, entry.Command)
		}
	}
	return phrases
}

// savedHost is false of a host that was saved as a public one and has turned private.
func (r Rules) savedHost(host Host) bool {
	return r.saved.Has(config.SavedRule{Host: host.String(), Private: true}) ||
		!host.Private && r.saved.Has(config.SavedRule{Host: host.String()})
}

// offerSaving adds the answer s to a question. what names the rules for the person.
func (p *Policy) offerSaving(verdict *Verdict, what string, rules ...config.SavedRule) {
	if p.rules.saved != "" {
		verdict.offer(Choice{Save, "always allow " + what + " in this project"})
		verdict.Saves = rules
	}
}

// offerUndoable adds the answer u to a question, in the modes that ask more than it does.
func (p *Policy) offerUndoable(verdict *Verdict) {
	if p.rules.saved != "" && (p.mode.Approve == Ask || p.mode.Approve == Edits) {
		verdict.offer(Choice{GoUndoable, "from now on, ask only about what cannot be undone"})
	}
}

// offer keeps the no last.
func (v *Verdict) offer(choice Choice) {
	v.Choices = slices.Insert(v.Choices, len(v.Choices)-1, choice)
}
