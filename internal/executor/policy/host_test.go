package policy

import (
	"net/netip"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/config"
	"tend/internal/tool"
)

func hostOutcome(p *Policy, effect Host) string {
	switch verdict := p.Decide(&tool.Tool{Spec: tool.Spec{Name: "read", Policy: tool.Read}}, effect); {
	case verdict.Refusal != nil:
		return string(fault.From(verdict.Refusal).Code)
	case verdict.Because != "":
		return "passes"
	}
	return "asks"
}

var (
	publicHost = Host{Host: network.Host{Name: "docs.example.com", Port: 443}}
	// turnedPrivate is the same name, once it has led to a private address.
	turnedPrivate = Host{Host: publicHost.Host, Private: true, Resolved: netip.MustParseAddr("10.0.0.7")}
)

func TestWhatApprovesAHost(t *testing.T) {
	for name, c := range map[string]struct {
		mode                   Mode
		flag, allow, ask, deny []string
		public, private        string
	}{
		"nothing":            {public: "asks", private: "asks"},
		"--approve edits":    {mode: Mode{Approve: Edits}, public: "asks", private: "asks"},
		"--yes":              {mode: Mode{Approve: All}, public: "passes", private: "asks"},
		"plan mode":          {mode: Mode{Plan: true}, public: "asks", private: "asks"},
		"organize":           {mode: Mode{Organize: true, Approve: All}, flag: []string{"docs.example.com"}, public: "not_allowed", private: "not_allowed"},
		"the flag":           {flag: []string{"Docs.Example.com"}, public: "passes", private: "passes"},
		"another port":       {flag: []string{"docs.example.com:8443"}, public: "asks", private: "asks"},
		"the parent domain":  {flag: []string{"example.com"}, public: "asks", private: "asks"},
		"the address":        {flag: []string{"10.0.0.7"}, public: "asks", private: "passes"},
		"a wildcard":         {flag: []string{"*"}, allow: []string{"*.example.com"}, public: "passes", private: "asks"},
		"an exact rule":      {allow: []string{"docs.example.com"}, public: "passes", private: "passes"},
		"ask beats the flag": {flag: []string{"docs.example.com"}, ask: []string{"*.com"}, public: "asks", private: "asks"},
		"deny beats all":     {mode: Mode{Approve: All}, flag: []string{"docs.example.com"}, deny: []string{"*.com"}, public: "denied", private: "denied"},
	} {
		rules, err := NewRules(config.Rules{Allow: config.RuleList{Hosts: c.allow}, Ask: config.RuleList{Hosts: c.ask}, Deny: config.RuleList{Hosts: c.deny}}, "/p", "/h")
		if err == nil {
			rules, err = rules.WithHosts(c.flag)
		}
		if err != nil {
			t.Fatal(err)
		}
		p := New(c.mode, "/p", "/h")
		p.SetRules(rules)
		if public, private := hostOutcome(p, publicHost), hostOutcome(p, turnedPrivate); public != c.public || private != c.private {
			t.Errorf("%s: a public host %s and a private one %s", name, public, private)
		}
	}
}

func TestAGrantAndADenialCoverOneHost(t *testing.T) {
	p := New(Mode{Approve: Ask}, "/p", "/h")
	at := func(name string, port int) Host { return Host{Host: network.Host{Name: name, Port: port}} }
	expect := func(effect Host, want string) {
		t.Helper()
		if got := hostOutcome(p, effect); got != want {
			t.Errorf("%s: %s, want %s", effect.Summary(), got, want)
		}
	}
	_ = p.Answered(Command{}, Answer{Key: Always})
	expect(publicHost, "asks")
	_ = p.Answered(publicHost, Answer{Key: Always})
	expect(at("docs.example.com", 80), "passes")
	expect(at("docs.example.com", 22), "asks")
	expect(at("example.com", 443), "asks")
	expect(turnedPrivate, "asks")
	_ = p.Answered(at("example.com", 443), Answer{Key: No})
	expect(at("example.com", 8080), "denied")
	p.UserSpoke()
	expect(at("example.com", 443), "asks")
	expect(publicHost, "passes")
}

func TestTheDialledAddressIsChecked(t *testing.T) {
	p := New(Mode{Approve: All}, "/p", "/h")
	rules, _ := NewRules(config.Rules{Deny: config.RuleList{Hosts: []string{"203.0.113.9"}}}, "/p", "/h")
	p.SetRules(rules)
	check := func(effect Host, address string) error { return p.CheckAddress(effect, netip.MustParseAddr(address)) }
	if check(publicHost, "203.0.113.7") != nil || check(turnedPrivate, "10.0.0.7") != nil {
		t.Error("an admitted address was refused")
	}
	if !fault.Is(check(publicHost, "::ffff:10.0.0.7"), fault.Private) || !fault.Is(check(publicHost, "203.0.113.9"), fault.Denied) {
		t.Error("a name reached what its address may not")
	}
}
