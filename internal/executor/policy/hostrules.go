package policy

import (
	"net"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"tend/internal/base/fault"
)

// Ruling is what the rules say about something.
type Ruling int

// The rulings.
const (
	Unruled Ruling = iota
	Allowed
	Asked
	Denied
)

// Host returns the ruling on a host, given as a name or an address, and a port.
func (r Rules) Host(host string, port int) Ruling {
	host = plainHost(host)
	matches := func(pattern hostPattern) bool { return pattern.matches(host, port) }
	switch {
	case slices.ContainsFunc(r.deny.hosts, matches):
		return Denied
	case slices.ContainsFunc(r.ask.hosts, matches):
		return Asked
	case slices.ContainsFunc(r.allow.hosts, matches):
		return Allowed
	default:
		return Unruled
	}
}

// hostPattern is a host, "*.domain" for the hosts below a domain, or "*". Port 0 is any.
type hostPattern struct {
	host string
	port int
}

func newHostPattern(rule string) (pattern hostPattern, ok bool) {
	host := strings.TrimSpace(rule)
	if name, port, err := net.SplitHostPort(host); err == nil {
		pattern.port, err = strconv.Atoi(port)
		if err != nil || pattern.port < 1 || pattern.port > 65535 {
			return pattern, false
		}
		host = name
	}
	pattern.host = plainHost(host)
	name := strings.TrimPrefix(pattern.host, "*.")
	return pattern, name == "*" || net.ParseIP(name) != nil || name != "" && !strings.ContainsAny(name, "*/:@?# \t")
}

// plainHost gives each host one spelling.
func plainHost(host string) string {
	host = strings.TrimSuffix(strings.ToLower(strings.Trim(host, "[]")), ".")
	if ascii, err := idna.ToASCII(host); err == nil {
		host = ascii
	}
	if address := net.ParseIP(host); address != nil {
		return address.String()
	}
	return host
}

func (p hostPattern) matches(host string, port int) bool {
	suffix, wild := strings.CutPrefix(p.host, "*")
	return (p.port == 0 || p.port == port) && (host == p.host || wild && strings.HasSuffix(host, suffix))
}

// WithHosts adds the hosts of --allow-host.
func (r Rules) WithHosts(hosts []string) (Rules, error) {
	r.flagged = nil
	for _, host := range hosts {
		pattern, ok := newHostPattern(host)
		r.flagged = append(r.flagged, pattern)
		if !ok {
			return r, fault.New(fault.Invalid, "--allow-host takes a host without a scheme or a path, such as example.com or localhost:3000, not %q.", host)
		}
	}
	return r, nil
}

func askedAboutHost(host string) string { return "A rule asks about " + host + " every time." }
