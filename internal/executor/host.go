package executor

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

// guard is the [network.Guard] of one call.
type guard struct {
	e *Executor
	c *running
	// ended is set once the call has its result. From then on nobody is asked.
	ended atomic.Bool

	mu sync.Mutex
	// approved holds what passed, so that "yes, once" lasts for the call.
	approved []approvedHost
}

type approvedHost struct {
	name    string
	private bool
}

// hostPreview ends a dry run at the first host that it would contact.
type hostPreview struct{ effect policy.Host }

func (p hostPreview) Error() string { return "Would " + p.effect.Summary() + ":\n" + p.effect.Detail() }

// Admit implements [network.Guard].
func (g *guard) Admit(ctx context.Context, host network.Host) (network.Route, error) {
	host, err := host.Canonical()
	if err != nil {
		return network.Route{}, err
	}
	effect := policy.Host{Host: host, Private: host.PlainlyPrivate()}
	if err := g.approve(ctx, effect); err != nil {
		return network.Route{}, err
	}
	addresses, err := host.Lookup(ctx)
	if err != nil {
		return network.Route{}, err
	}
	for _, address := range addresses {
		err := g.e.Policy.CheckAddress(effect, address)
		if fault.Is(err, fault.Private) {
			effect.Private, effect.Resolved = true, address.Unmap()
			err = g.approve(ctx, effect)
		}
		if err != nil {
			return network.Route{}, err
		}
	}
	rules := g.e.Policy
	return network.Route{Host: host, Check: func(address netip.Addr) error { return rules.CheckAddress(effect, address) }}, nil
}

func (g *guard) approve(ctx context.Context, effect policy.Host) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	wanted := approvedHost{effect.String(), effect.Private}
	verdict := g.e.Policy.Decide(g.c.tool, effect)
	var err error
	switch {
	case verdict.Refusal != nil:
		return verdict.Refusal
	case slices.Contains(g.approved, wanted):
		return nil
	// Only the diff of a remote file is worth a connection in a dry run.
	case g.e.DryRun && (g.c.tool.Policy != tool.Write || verdict.Because == ""):
		return hostPreview{effect}
	case verdict.Because == "" && (effect.Incidental || g.ended.Load()):
		err = nobodyToAsk(effect, verdict)
	case !g.ended.Load():
		// A host has its own line and answer, apart from those of the call's other effect.
		announced := slices.Contains(g.approved, approvedHost{name: wanted.name})
		_, err = g.e.approve(ctx, &running{Call: g.c.Call, tool: g.c.tool, announced: announced}, effect)
	}
	if err == nil {
		g.approved = append(g.approved, wanted)
	} else if effect.Private && fault.Is(err, fault.NeedsApproval) && verdict.Flag != "" {
		return effect.Unapproved()
	}
	return err
}
