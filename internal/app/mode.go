package app

import (
	"cmp"
	"path/filepath"

	"tend/internal/config"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
)

var rememberedMode = config.SavedRule{Undoable: true}

func savedRulesFolder(folders config.Folders) string { return filepath.Join(folders.Config, "rules") }

// savedRules returns the rules that all work trees of a project share.
func (p *Project) savedRules(root string) config.Saved {
	return config.Saved(filepath.Join(savedRulesFolder(p.folders), change.Key(cmp.Or(workspace.InMainCheckout(root), root))))
}

// startingMode is that of the flags or, where those leave it to the person's habits, the remembered or the configured one.
func (p *Project) startingMode() policy.Mode {
	mode := p.options.Mode
	if !p.options.UsualApproval {
		return mode
	}
	mode.Approve = cmp.Or(policy.Approval(p.settings.Approve), mode.Approve)
	if p.Saved.Has(rememberedMode) {
		mode.Approve = policy.Undoable
	}
	return mode
}

// SetMode is for the person's own act. Leaving undoable forgets the answer that chose it.
func (c *Conversation) SetMode(mode policy.Mode) {
	before := c.Executor.Policy.Mode()
	c.Executor.Policy.SetMode(mode)
	if before.Approve != policy.Undoable || mode.Approve == policy.Undoable {
		return
	}
	if err := c.project.Saved.Remove(rememberedMode); err != nil {
		c.project.Notify("The console will still start in the mode undoable, as that could not be forgotten: " + err.Error())
	}
}

// Notifies reports whether the person wants to be called back to a window that is not in front.
func (p *Project) Notifies() bool { return p.settings.Notify }
