package network

import (
	"net/netip"
	"slices"
	"strings"
)

// reserved are the ranges that lead to no public machine, beyond those that netip knows.
var reserved = []string{
	"0.0.0.0/8",      // this network
	"100.64.0.0/10",  // carriers, Tailscale and one cloud's metadata
	"192.0.0.0/24",   // protocol assignments
	"198.18.0.0/15",  // test networks
	"240.0.0.0/4",    // future use
	"fec0::/10",      // site-local
	"64:ff9b:1::/48", // local translation
	"2001::/32",      // Teredo
}

// IsPrivate reports whether an address is this machine's or a local network's.
func IsPrivate(address netip.Addr) bool {
	address = carried(address.WithZone("").Unmap())
	return !address.IsGlobalUnicast() || address.IsPrivate() ||
		slices.ContainsFunc(reserved, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}

// carried returns the IPv4 address that a translator would deliver to, or the address itself.
func carried(address netip.Addr) netip.Addr {
	bytes := address.As16()
	within := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	switch {
	case within("64:ff9b::/96"), within("::/96"):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case within("2002::/16"):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address
}

// PlainlyPrivate reports whether a canonical host is known to be private without a lookup.
func (h Host) PlainlyPrivate() bool {
	if address, err := netip.ParseAddr(h.Name); err == nil {
		return IsPrivate(address)
	}
	return h.Name == "localhost" || strings.HasSuffix(h.Name, ".localhost")
}
