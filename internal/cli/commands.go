package cli

import (
	"fmt"

	"tend/internal/policy"
)

// applyRules hands the rules of the settings to the policy.
func (p *project) applyRules(home string) error {
	rules, err := policy.NewRules(p.settings.Rules, p.Workspace.Root, home)
	if err != nil {
		return err
	}
	if rules, err = rules.WithHosts(p.in.hosts); err != nil {
		return usagef("%v", err)
	}
	for _, name := range rules.UnknownTools(p.Shelf.All()) {
		p.notify(fmt.Sprintf("A rule names the tool %q, and there is none here. `tend capabilities` lists them.", name))
	}
	p.Policy.SetRules(rules)
	return nil
}
