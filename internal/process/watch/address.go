package watch

import (
	"net/netip"
	"slices"
	"strings"
)

// isLookup reports whether a connection only serves to find an address. Name
// servers have port 53. Resolvers also connect datagram sockets to idle ports,
// and send nothing, to learn which of several addresses has a route.
func isLookup(address netip.AddrPort, datagram bool) bool {
	const dns, multicastDNS, linkLocalNames, discard, last = 53, 5353, 5355, 9, 65535
	port := address.Port()
	return port == dns || datagram && slices.Contains([]uint16{0, multicastDNS, linkLocalNames, discard, last}, port)
}

// plumbing are the starts of the sockets through which any program finds names and users, or logs.
var plumbing = []string{
	"/run/nscd/", "/var/run/nscd/", "/run/nslcd/", "/var/lib/sss/pipes/", "/run/samba/winbindd/", "/run/avahi-daemon/",
	"/run/systemd/resolve/", "/run/systemd/userdb/", "/run/systemd/machine/io.systemd.Machine", "/run/systemd/journal/", "/dev/log",
}

func isPlumbing(socket string) bool {
	name := socket[strings.LastIndexByte(socket, '/')+1:]
	return slices.ContainsFunc(plumbing, func(start string) bool { return strings.HasPrefix(socket, start) }) ||
		strings.HasPrefix(name, "S.gpg-agent") || name == "S.keyboxd"
}

// hostsIn returns the hosts that words of a command line name, as a URL or as user@host.
func hostsIn(words []string) []string {
	var hosts []string
	for _, word := range words {
		_, rest, isURL := strings.Cut(word, "://")
		if !isURL {
			rest = word
		}
		rest, _, _ = strings.Cut(rest, "/")
		at := strings.LastIndexByte(rest, '@')
		host, _, _ := strings.Cut(rest[at+1:], ":")
		if (isURL || at > 0) && strings.Contains(host, ".") && !strings.ContainsAny(host, " \"'") {
			hosts = append(hosts, host)
		}
	}
	return hosts
}
