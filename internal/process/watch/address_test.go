package watch

import (
	"net/netip"
	"slices"
	"testing"
)

func TestOnlyLookupsPassForLookups(t *testing.T) {
	for _, c := range []struct {
		address          string
		datagram, lookup bool
	}{
		{"192.0.2.1:53", true, true}, {"192.0.2.1:53", false, true}, {"192.0.2.1:0", true, true}, {"[2001:db8::1]:9", true, true},
		{"192.0.2.1:9", false, false}, {"192.0.2.1:443", true, false}, {"192.0.2.1:5353", false, false},
	} {
		if got := isLookup(netip.MustParseAddrPort(c.address), c.datagram); got != c.lookup {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestServicesAreNoPlumbing(t *testing.T) {
	for socket, want := range map[string]bool{
		"/run/nscd/socket": true, "/dev/log": true, "/run/user/1000/gnupg/S.gpg-agent": true,
		"/run/docker.sock": false, "/run/dbus/system_bus_socket": false, "/run/systemd/private": false, "/run/postgresql/.s.PGSQL.5432": false,
	} {
		if isPlumbing(socket) != want {
			t.Errorf("%s: want %v", socket, want)
		}
	}
}

func TestHostsAreFoundInACommandLine(t *testing.T) {
	got := hostsIn([]string{"git", "notes.txt", "https://me:pw@a.example:8443/x@y", "git@b.example:shop.git", "@scope/pkg", "left-pad@1"})
	if want := []string{"a.example", "b.example"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
