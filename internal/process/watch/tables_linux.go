//go:build amd64 || arm64

package watch

import (
	"bufio"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"tend/internal/base/procfs"
)

// listeners returns the sockets that would get what is sent to a local address, as /proc names them.
func (c caller) listeners(address netip.AddrPort, datagram bool) []string {
	const localField, stateField, inodeField, listening = 1, 3, 9, "0A"
	tables := []string{"net/tcp", "net/tcp6"}
	if datagram {
		tables = []string{"net/udp", "net/udp6"}
	}
	var sockets []string
	for _, table := range tables {
		file, err := os.Open(c.proc(table))
		if err != nil {
			continue
		}
		lines := bufio.NewScanner(file)
		lines.Scan() // the heading
		for lines.Scan() {
			fields := strings.Fields(lines.Text())
			if len(fields) <= inodeField || !datagram && fields[stateField] != listening {
				break // those that listen come first
			}
			bound := parseTableAddress(fields[localField])
			if bound.Port() == address.Port() && (bound.Addr() == address.Addr() || bound.Addr().IsUnspecified() || address.Addr().IsUnspecified()) {
				sockets = append(sockets, "socket:["+fields[inodeField]+"]")
			}
		}
		_ = file.Close()
	}
	return sockets
}

// parseTableAddress reads hexadecimal words in the processor's byte order, a colon and a port.
func parseTableAddress(field string) netip.AddrPort {
	words, port, _ := strings.Cut(field, ":")
	data, _ := hex.DecodeString(words)
	for at := 0; at+4 <= len(data); at += 4 {
		binary.NativeEndian.PutUint32(data[at:], binary.BigEndian.Uint32(data[at:]))
	}
	address, _ := netip.AddrFromSlice(data)
	number, _ := strconv.ParseUint(port, 16, 16)
	return netip.AddrPortFrom(address.Unmap(), uint16(number))
}

// ownerOf names the program that has a socket, in brackets, or returns "" if that cannot be seen.
func ownerOf(socket string) string {
	for _, pid := range procfs.PIDs() {
		owner := caller{pid}
		descriptors, _ := os.ReadDir(owner.proc("fd"))
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(owner.proc("fd/" + descriptor.Name())); target == socket {
				return fmt.Sprintf(" (%s)", owner.name())
			}
		}
	}
	return ""
}

// processOf returns the process that a descriptor stands for, or 0.
func (c caller) processOf(fd uint64) int {
	info, _ := os.ReadFile(c.proc("fdinfo/" + strconv.Itoa(int(int32(fd)))))
	for line := range strings.Lines(string(info)) {
		if number, ok := strings.CutPrefix(line, "Pid:"); ok {
			pid, _ := strconv.Atoi(strings.TrimSpace(number))
			return max(pid, 0)
		}
	}
	return 0
}
