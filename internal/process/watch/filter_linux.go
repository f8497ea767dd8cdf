//go:build amd64 || arm64

package watch

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"

	"tend/internal/process/thread"
)

// foreignCalls is where the numbers of x32 programs start.
const foreignCalls = 0x40000000

var calls = sync.OnceValue(fileCalls)

// filter lets reading pass in the kernel, and hands over the rest.
func filter(outward bool) []bpf.Instruction {
	const numberAt, architectureAt, argumentsAt = 0, 4, 16
	notify := bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF}
	allow := bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	program := []bpf.Instruction{
		bpf.LoadAbsolute{Off: architectureAt, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: architecture, SkipTrue: 1},
		notify,
		bpf.LoadAbsolute{Off: numberAt, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: foreignCalls, SkipTrue: 1},
		notify,
	}
	on := func(number uint32, then ...bpf.Instruction) {
		program = append(program, bpf.JumpIf{Cond: bpf.JumpEqual, Val: number, SkipFalse: uint8(len(then))})
		program = append(program, then...)
	}
	// ifSet hands a call over if the low half of an argument has one of the bits.
	ifSet := func(argument int, bits uint32) []bpf.Instruction {
		return []bpf.Instruction{
			bpf.LoadAbsolute{Off: uint32(argumentsAt + 8*argument), Size: 4},
			bpf.JumpIf{Cond: bpf.JumpBitsSet, Val: bits, SkipFalse: 1},
			notify,
			allow,
		}
	}
	const anyBit = 1<<32 - 1
	for _, number := range slices.Sorted(maps.Keys(calls())) {
		// The flags of openat2 are behind a pointer, which a filter cannot follow.
		if call := calls()[number]; call.kind == Write && call.flags != none && number != unix.SYS_OPENAT2 {
			on(number, ifSet(call.flags, writing)...)
		} else {
			on(number, notify)
		}
	}
	// A ring's operations go round the filter. Programs expect that it may be missing.
	on(unix.SYS_IO_URING_SETUP, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)})
	on(unix.SYS_BIND, notify)
	on(unix.SYS_CONNECT, notify)
	if outward {
		on(unix.SYS_SENDTO, ifSet(5, anyBit)...)
		on(unix.SYS_SENDMSG, notify)
		on(unix.SYS_SENDMMSG, notify)
		on(unix.SYS_KILL, ifSet(1, anyBit)...)
		on(unix.SYS_RT_SIGQUEUEINFO, ifSet(1, anyBit)...)
		on(unix.SYS_PIDFD_SEND_SIGNAL, ifSet(1, anyBit)...)
	}
	return append(program, allow)
}

// install puts the calling thread under the filter, and returns the descriptor that gets its calls.
func install(outward bool) (listener int, err error) {
	assembled, err := bpf.Assemble(filter(outward))
	if err != nil {
		return 0, err
	}
	instructions := make([]unix.SockFilter, len(assembled))
	for i, raw := range assembled {
		instructions[i] = unix.SockFilter{Code: raw.Op, Jt: raw.Jt, Jf: raw.Jf, K: raw.K}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, err
	}
	// Without WAIT_KILLABLE_RECV, a signal would interrupt calls that programs never expect to be.
	// SPEC_ALLOW spares the command the slow mitigations that some kernels tie to any filter.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	runtime.KeepAlive(instructions)
	if errno != 0 {
		return 0, errno
	}
	return int(fd), nil
}

// Unsupported says why commands cannot be watched here, or returns "".
func Unsupported() string { return unsupported() }

var unsupported = sync.OnceValue(func() string {
	err := thread.Disposable(func() error {
		listener, err := install(false)
		if err != nil {
			return err
		}
		return unix.Close(listener)
	})
	switch {
	case errors.Is(err, unix.EBUSY):
		return "another program watches tend's calls already, as a tend around it or WSL's mirrored networking does"
	case errors.Is(err, unix.EINVAL):
		return "watching commands needs Linux 5.19"
	case err != nil:
		return fmt.Sprintf("the kernel refuses a seccomp filter (%v)", err)
	}
	return whyUnreadable()
})

// whyUnreadable says why tend could not read its commands' arguments, or returns "".
func whyUnreadable() string {
	var probe [8]byte
	if _, err := (caller{pid: os.Getpid()}).read(uint64(uintptr(unsafe.Pointer(&probe))), probe[:]); err != nil {
		return fmt.Sprintf("the memory of processes cannot be read (%v)", err)
	}
	if link, _ := os.Readlink("/proc/self"); link != fmt.Sprint(os.Getpid()) {
		return "/proc does not show tend's own processes"
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	switch level := strings.TrimSpace(string(scope)); {
	case level == "3", level == "2" && os.Geteuid() != 0:
		return "kernel.yama.ptrace_scope is " + level + ", which keeps tend from reading its commands' calls"
	case level == "1":
		// Only descendants may be read, so a command's orphans must become tend's and not init's.
		_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	return ""
}
