package policy

import (
	"net/netip"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/config"
	"tend/internal/files/change"
	"tend/internal/tool"
)

// Host is contact with another machine.
type Host struct {
	network.Host
	// Private is set if it is this machine or one on a local network.
	Private bool
	// Resolved is the private address that a lookup of its name gave.
	Resolved netip.Addr
}

// Summary implements [Effect].
func (h Host) Summary() string {
	if h.Private {
		return "contact " + text.VisibleLine(h.String()) + " (a private address)"
	}
	return "contact " + text.VisibleLine(h.String())
}

// Detail implements [Effect].
func (h Host) Detail() string {
	var remarks change.Preview
	if h.Private {
		remarks.Warnings = []string{h.whyPrivate() + ": this machine or a local network, where servers may trust whoever reaches them"}
	}
	return strings.TrimSuffix(h.Request, "\n") + "\n" + remarks.Remarks()
}

func (h Host) whyPrivate() string {
	if h.Resolved.IsValid() {
		return h.Name + " leads to the private address " + h.Resolved.String()
	}
	return h.Name + " is a private address"
}

// Unapproved is the refusal of a private host that no person could be asked about.
func (h Host) Unapproved() error {
	flag := "--allow-host " + h.Address()
	return &fault.Error{Code: fault.Private, Flag: flag, Message: h.whyPrivate() +
		", and it was not contacted. Do not look for another way; the user must approve it in a terminal, or pass " + flag + "."}
}

// hostGrant covers a host for the session. One for a public host ends if its name turns private.
type hostGrant struct {
	host    string
	private bool
}

// coveredBy reports whether a pattern covers the host. No wildcard covers a private one.
func (h Host) coveredBy(patterns []hostPattern) bool {
	return slices.ContainsFunc(patterns, func(pattern hostPattern) bool {
		if h.Private && strings.HasPrefix(pattern.host, "*") {
			return false
		}
		return pattern.matches(h.Name, h.Port) || h.Alias != "" && pattern.matches(plainHost(h.Alias), h.Port) ||
			h.Resolved.IsValid() && pattern.matches(h.Resolved.String(), h.Port)
	})
}

func (p *Policy) decideHost(t *tool.Tool, effect Host) Verdict {
	ruling, name := p.rules.Host(effect.Name, effect.Port), text.VisibleLine(effect.String())
	if effect.Alias != "" {
		ruling = max(ruling, p.rules.Host(effect.Alias, effect.Port))
	}
	switch allowing := p.rules.allow.tool(t); {
	case p.mode.Organize:
		return Verdict{Refusal: fault.New(fault.NotAllowed, "the organize profile has no network, so %s cannot be contacted. Tell the user.", name)}
	case ruling == Denied:
		return Verdict{Refusal: hostForbidden(name)}
	case slices.Contains(p.stop.hosts, effect.Name):
		return Verdict{Refusal: alreadyDenied("contacting " + effect.Name)}
	case ruling == Asked:
		return needsPerson(askedAboutHost(name))
	case effect.coveredBy(p.rules.flagged):
		return Verdict{Because: "--allow-host"}
	case slices.Contains(p.hosts, hostGrant{name, true}), slices.Contains(p.hosts, hostGrant{name, effect.Private}):
		return Verdict{Because: name + " is allowed for this session"}
	case effect.coveredBy(p.rules.allow.hosts), p.rules.savedHost(effect):
		return Verdict{Because: "a rule allows " + name}
	case effect.Private:
	case p.mode.Approve == All:
		return Verdict{Because: "--approve all"}
	// A rule for a tool that mostly works on files says nothing about hosts.
	case allowing != "" && t.Policy == tool.Network:
		return Verdict{Because: "a rule allows " + allowing}
	}
	verdict := Verdict{Flag: "--allow-host " + name, Choices: []Choice{once, {Always, "allow " + name + " this session"}, no}}
	p.offerSaving(&verdict, name, config.SavedRule{Host: effect.String(), Private: effect.Private})
	return verdict
}

// CheckAddress returns why an address of an admitted host must not be dialled, or nil.
func (p *Policy) CheckAddress(effect Host, address netip.Addr) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	effect.Resolved = address.Unmap()
	switch {
	case p.rules.Host(effect.Resolved.WithZone("").String(), effect.Port) == Denied:
		return hostForbidden(effect.Resolved.String() + ", where " + effect.Name + " leads")
	case network.IsPrivate(address) && !effect.Private:
		return effect.Unapproved()
	}
	return nil
}

func hostForbidden(name string) error {
	return fault.New(fault.Denied, "a rule of the user's forbids the host %s, and it was not contacted. Do not look for another way; tell the user.", name)
}
