// Package network is the one way in which a tool reaches another machine.
//
// A [Guard] puts a host to policy, and perhaps to a person, and answers with a
// [Route]. A name is looked up only once it is approved, because the lookup
// already tells its owner something. The route checks the address again as each
// connection is made, so a name cannot turn private after it was admitted.
package network

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/idna"

	"tend/internal/base/fault"
)

const connectTime = 20 * time.Second

// Guard admits hosts. It is safe for concurrent use, and asks about a host once a call.
type Guard interface {
	// Admit may wait for a person, so ctx should have no deadline. Return its
	// error as it is or wrapped: in a dry run it carries the preview.
	Admit(ctx context.Context, host Host) (Route, error)
}

// Host is a machine that a tool wants to contact.
type Host struct {
	// Name is a name or an address, without brackets.
	Name string
	Port int
	// Alias is what the user calls it, if that differs. Rules and flags may use either.
	Alias string
	// Request shows the person what would be sent, such as "GET https://example.com/a".
	Request string
	// Indirect is set if a proxy or another program connects, so the name need not resolve here.
	Indirect bool
	// Incidental hosts, such as those of a page's images, are refused where a person would be asked.
	Incidental bool
}

// Address returns the host and its port.
func (h Host) Address() string { return net.JoinHostPort(h.Name, strconv.Itoa(h.Port)) }

// String names the host as a grant covers it: the web's two ports count as one.
func (h Host) String() string {
	if h.Port == 80 || h.Port == 443 {
		return h.Name
	}
	return h.Address()
}

// Canonical gives each host one spelling, and refuses what programs would read differently.
func (h Host) Canonical() (Host, error) {
	if h.Port < 1 || h.Port > 65535 {
		return h, fault.New(fault.Invalid, "%d is not a port. Give one from 1 to 65535.", h.Port)
	}
	name, err := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)).ToASCII(h.Name)
	name = strings.TrimSuffix(name, ".")
	for _, spelling := range []string{h.Name, name} {
		if address, err := netip.ParseAddr(spelling); err == nil {
			h.Name = address.Unmap().String()
			return h, nil
		}
	}
	last := name[strings.LastIndexByte(name, '.')+1:]
	numeric := strings.Trim(last, "0123456789") == "" || strings.HasPrefix(last, "0x")
	if err != nil || numeric || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return h, fault.New(fault.Invalid, "%q is not a host. Give a name such as example.com, or an address in its usual form.", h.Name)
	}
	h.Name = name
	return h, nil
}

// Lookup returns the addresses of a host.
func (h Host) Lookup(ctx context.Context) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", h.Name)
	if err != nil && !h.Indirect {
		return nil, h.explain(err)
	}
	return addresses, nil
}

// Route leads to one admitted host. It may be kept beyond the call.
type Route struct {
	Host Host
	// Check returns why an address must not be dialled, or nil.
	Check func(netip.Addr) error
}

// Dial connects over TCP.
func (r Route) Dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: connectTime, Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return r.Check(dialled.Addr())
	}}
	conn, err := dialer.DialContext(ctx, "tcp", r.Host.Address())
	if err != nil {
		return nil, r.Host.explain(err)
	}
	return conn, nil
}

func (h Host) explain(err error) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok {
		return refusal
	}
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	failure, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled):
		return context.Canceled
	case isLookup && lookup.IsNotFound:
		return fault.New(fault.NotFound, "there is no host named %s. Check the spelling.", h.Name)
	case isLookup:
		return fault.New(fault.Failed, "%s could not be looked up (%s). Check that this machine is online.", h.Name, lookup.Err)
	case isNetwork && failure.Timeout():
		return fault.New(fault.Timeout, "%s did not answer in time. Check the address, or try later.", h)
	}
	if operation, ok := errors.AsType[*net.OpError](err); ok {
		err = operation.Err
	}
	return fault.New(fault.Failed, "%s could not be reached (%v). Check the address, and that the server runs.", h, err)
}
