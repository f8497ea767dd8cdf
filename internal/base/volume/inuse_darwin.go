package volume

import (
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// OpenElsewhere returns the name of a program, other than this one, that has
// one of the files open for writing, or "" if there is none.
func OpenElsewhere(paths ...string) string {
	var wanted []unix.Stat_t
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Lstat(path, &stat) == nil {
			wanted = append(wanted, stat)
		}
	}
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
	for _, process := range processes {
		if pid := int(process.Proc.P_pid); pid != os.Getpid() && hasOpen(pid, wanted) {
			return unix.ByteSliceToString(process.Proc.P_comm[:]) + " (process " + strconv.Itoa(pid) + ")"
		}
	}
	return lockedElsewhere(paths)
}

// From <sys/proc_info.h>.
const (
	callPidInfo, callDescriptorInfo = 2, 3
	listDescriptors, vnodeInfo      = 1, 1
	forWriting                      = 2
	vnodeType                       = 1
)

type descriptorInfo struct {
	number int32
	kind   uint32
}

// vnodeDescriptorInfo is struct vnode_fdinfo, of which only the file's identity is needed.
type vnodeDescriptorInfo struct {
	flags  uint32
	_      [20]byte
	device uint32
	_      [4]byte
	number uint64
	_      [136]byte
}

func hasOpen(pid int, wanted []unix.Stat_t) bool {
	const most = 16384
	descriptors := make([]descriptorInfo, most)
	size := unsafe.Sizeof(descriptors[0])
	filled := procInfo(callPidInfo, pid, listDescriptors, 0, unsafe.Pointer(&descriptors[0]), most*size)
	for _, descriptor := range descriptors[:filled/size] {
		var info vnodeDescriptorInfo
		if descriptor.kind != vnodeType || procInfo(callDescriptorInfo, pid, vnodeInfo, int(descriptor.number), unsafe.Pointer(&info), unsafe.Sizeof(info)) == 0 {
			continue
		}
		for _, stat := range wanted {
			if info.flags&forWriting != 0 && uint32(stat.Dev) == info.device && stat.Ino == info.number {
				return true
			}
		}
	}
	return false
}

// procInfo returns how many bytes the kernel wrote, or 0 on a failure.
func procInfo(call, pid, flavour, argument int, buffer unsafe.Pointer, size uintptr) uintptr {
	filled, _, errno := unix.Syscall6(unix.SYS_PROC_INFO, uintptr(call), uintptr(pid), uintptr(flavour), uintptr(argument), uintptr(buffer), size)
	runtime.KeepAlive(buffer)
	if errno != 0 {
		return 0
	}
	return min(filled, size)
}
