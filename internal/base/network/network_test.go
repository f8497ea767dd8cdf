package network

import (
	"net"
	"net/netip"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func TestPrivateAddresses(t *testing.T) {
	for want, addresses := range map[bool]string{
		true: "127.0.0.1 127.9.9.9 0.0.0.0 0.1.2.3 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.10.20 100.64.0.1 100.127.1.1 224.0.0.1 255.255.255.255 " +
			":: ::1 fe80::1 fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 2002:c0a8:101::1",
		false: "203.0.113.7 172.15.255.255 172.32.0.1 100.63.0.1 100.128.0.1 2001:db8::1 ::ffff:203.0.113.7 64:ff9b::203.0.113.7",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := IsPrivate(netip.MustParseAddr(address)); got != want {
				t.Errorf("IsPrivate(%s) = %v", address, got)
			}
		}
	}
}

func TestEachHostHasOneSpelling(t *testing.T) {
	for name, want := range map[string]string{
		"Example.COM.": "example.com", "bücher.example": "xn--bcher-kva.example", "my_box": "my_box", "r3---sn.example": "r3---sn.example",
		"::ffff:127.0.0.1": "127.0.0.1", "0:0::1": "::1", "127。0。0。1": "127.0.0.1", "127.0.0.1.": "127.0.0.1",
		"": "", "2130706433": "", "127.1": "", "0x7f000001": "", "0177.0.0.1": "", "a b": "", "a/b.example": "", "a\x1b.example": "",
	} {
		got, err := Host{Name: name, Port: 80}.Canonical()
		if want == "" && !fault.Is(err, fault.Invalid) || want != "" && (err != nil || got.Name != want) {
			t.Errorf("%q gave %q, %v", name, got.Name, err)
		}
	}
}

func TestARouteChecksTheAddressThatItDials(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	route := Route{Host: Host{Name: "localhost", Port: listener.Addr().(*net.TCPAddr).Port}, Check: func(address netip.Addr) error {
		return fault.New(fault.Private, "%v", address.IsLoopback())
	}}
	if _, err := route.Dial(t.Context()); !fault.Is(err, fault.Private) || err.Error() != "true" {
		t.Errorf("got %v", err)
	}
}
