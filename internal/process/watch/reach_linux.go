//go:build amd64 || arm64

package watch

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"tend/internal/base/procfs"
)

// reach returns what a call would reach that tend's commands did not start, or nil.
func (t *Tree) reach(c caller, n *notification) (*Reach, error) {
	a := n.arguments
	switch n.number {
	case unix.SYS_BIND:
		return nil, t.noteBound(c, a[0], a[1], a[2])
	case unix.SYS_CONNECT:
		return t.reachAddress(c, a[0], a[1], a[2])
	case unix.SYS_SENDTO:
		return t.reachAddress(c, a[0], a[4], a[5])
	case unix.SYS_SENDMSG:
		return t.reachMessages(c, a[0], a[1], 1)
	case unix.SYS_SENDMMSG:
		return t.reachMessages(c, a[0], a[1], uint32(a[2]))
	case unix.SYS_PIDFD_SEND_SIGNAL:
		return t.reachProcess(c.processOf(a[0]), unix.Signal(int32(a[1]))), nil
	default:
		return t.reachProcess(int(int32(a[0])), unix.Signal(int32(a[1]))), nil
	}
}

// socketAddress is an IP address, or the name of a local socket: a path, or "@" and an abstract name.
type socketAddress struct {
	ip   netip.AddrPort
	name string
}

func (c caller) readAddress(pointer, length uint64) (socketAddress, error) {
	const family, ipv4, ipv6 = 2, 8, 24
	data := make([]byte, min(uint32(length), unix.SizeofSockaddrAny))
	if len(data) <= family {
		return socketAddress{}, nil
	}
	if _, err := c.read(pointer, data); err != nil {
		return socketAddress{}, err
	}
	switch kind := binary.NativeEndian.Uint16(data); {
	case kind == unix.AF_INET && len(data) >= ipv4:
		return socketAddress{ip: netip.AddrPortFrom(netip.AddrFrom4([4]byte(data[4:])), binary.BigEndian.Uint16(data[2:]))}, nil
	case kind == unix.AF_INET6 && len(data) >= ipv6:
		return socketAddress{ip: netip.AddrPortFrom(netip.AddrFrom16([16]byte(data[8:])).Unmap(), binary.BigEndian.Uint16(data[2:]))}, nil
	case kind == unix.AF_UNIX && data[family] == 0:
		return socketAddress{name: "@" + strings.ReplaceAll(string(data[family+1:]), "\x00", "@")}, nil
	case kind == unix.AF_UNIX:
		path, err := c.resolve(c.proc("cwd"), unix.ByteSliceToString(data[family:]), true)
		return socketAddress{name: path}, err
	}
	return socketAddress{}, nil
}

// noteBound remembers a socket as the commands' own.
func (t *Tree) noteBound(c caller, fd, pointer, length uint64) error {
	address, err := c.readAddress(pointer, length)
	if err != nil {
		return err
	}
	if address.name == "" {
		socket, _ := os.Readlink(c.descriptor(fd))
		t.watcher.sockets.Store(socket, true)
	} else if !c.isTaken(address.name) {
		t.watcher.sockets.Store(address.name, true)
	}
	return nil
}

func (c caller) isTaken(name string) bool {
	if strings.HasPrefix(name, "@") {
		table, _ := os.ReadFile(c.proc("net/unix"))
		return strings.Contains(string(table), " "+name+"\n")
	}
	info, err := os.Lstat(name)
	return err == nil && info.Mode()&os.ModeSocket != 0
}

func (t *Tree) reachAddress(c caller, fd, pointer, length uint64) (*Reach, error) {
	address, err := c.readAddress(pointer, length)
	if err != nil {
		return nil, err
	}
	if address.ip.IsValid() {
		return t.reachIP(c, fd, address.ip), nil
	}
	_, isOwn := t.watcher.sockets.Load(address.name)
	if address.name == "" || isOwn || isPlumbing(address.name) || slices.Contains(t.watcher.Agents, address.name) || !c.isTaken(address.name) {
		return nil, nil
	}
	return &Reach{Kind: Service, Target: func() string { return "the service at " + address.name }}, nil
}

func (t *Tree) reachIP(c caller, fd uint64, address netip.AddrPort) *Reach {
	protocol := make([]byte, 32)
	size, _ := unix.Getxattr(c.descriptor(fd), "system.sockprotoname", protocol)
	datagram := strings.HasPrefix(string(protocol[:max(size, 0)]), "UDP")
	if isLookup(address, datagram) {
		return nil
	}
	if !isLocal(address.Addr()) {
		return &Reach{Kind: Network, Target: func() string { return t.describe(c, address) }}
	}
	for _, socket := range c.listeners(address, datagram) {
		if _, isOwn := t.watcher.sockets.Load(socket); !isOwn {
			return &Reach{Kind: Service, Target: func() string { return "the service at " + address.String() + ownerOf(socket) }}
		}
	}
	// Nothing listens there, unless a rule of the firewall leads on, as for a container.
	return nil
}

func isLocal(address netip.Addr) bool {
	if address.IsLoopback() || address.IsUnspecified() {
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(address.AsSlice())
	})
}

// reachMessages looks at the addresses of struct mmsghdr, the first part of which is struct msghdr.
func (t *Tree) reachMessages(c caller, fd, pointer uint64, count uint32) (*Reach, error) {
	const size, most = 64, 1024
	for i := range uint64(min(count, most)) {
		var header [3]uint64
		if err := c.readWords(pointer+i*size, header[:]); err != nil {
			return nil, err
		}
		name := header[0]
		nameLength := header[1]
		vectors := header[2]
		if count == 2 { // as the C library asks for both kinds of address at once
			t.noteLookup(c, vectors)
		}
		if name == 0 {
			continue
		}
		if reach, err := t.reachAddress(c, fd, name, nameLength); reach != nil || err != nil {
			return reach, err
		}
	}
	return nil, nil
}

// noteLookup remembers the name in a message, if that is a question to a name server.
func (t *Tree) noteLookup(c caller, vectors uint64) {
	const longest, kept = 512, 8
	var vector [2]uint64
	if c.readWords(vectors, vector[:]) != nil || vector[1] == 0 || vector[1] > longest {
		return
	}
	data := make([]byte, vector[1])
	var message dnsmessage.Message
	if _, err := c.read(vector[0], data); err != nil || message.Unpack(data) != nil || len(message.Questions) != 1 {
		return
	}
	if name := strings.TrimSuffix(message.Questions[0].Name.String(), "."); !slices.Contains(t.lookups, name) {
		t.lookups = append([]string{name}, t.lookups[:min(len(t.lookups), kept)]...)
	}
}

// describe names an address, if it belongs to a host that the command looked up or was given.
func (t *Tree) describe(c caller, address netip.AddrPort) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	line, _ := os.ReadFile(c.proc("cmdline"))
	for _, host := range slices.Concat(t.lookups, hostsIn(strings.Split(string(line), "\x00"))) {
		found, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		if host != address.Addr().String() && slices.ContainsFunc(found, func(a netip.Addr) bool { return a.Unmap() == address.Addr() }) {
			return fmt.Sprintf("%s:%d (%s)", host, address.Port(), address.Addr())
		}
	}
	return address.String()
}

// reachProcess takes a target as kill(2) does.
func (t *Tree) reachProcess(target int, signal unix.Signal) *Reach {
	describe := func(what string) *Reach {
		return &Reach{Kind: Signal, Target: func() string { return unix.SignalName(signal) + " to " + what }}
	}
	candidates := []int{target}
	switch {
	case target == 0:
		return nil
	case target == -1:
		return describe("every process of the user")
	case target < 0:
		candidates = slices.DeleteFunc(procfs.PIDs(), func(pid int) bool {
			group, _ := unix.Getpgid(pid)
			return group != -target
		})
	}
	for _, pid := range candidates {
		// The order matters: one of the commands' own may end between the two.
		if !t.watcher.Owns(pid) && unix.Kill(pid, 0) == nil {
			return describe(fmt.Sprintf("%s (process %d)", caller{pid}.name(), pid))
		}
	}
	return nil
}
