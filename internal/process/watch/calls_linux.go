//go:build amd64 || arm64

package watch

import (
	"maps"

	"golang.org/x/sys/unix"
)

// none stands for an argument that a call lacks.
const none = -1

// operand says which arguments of a call name a file.
type operand struct{ folder, path int }

// fileCall describes a system call that may change files.
type fileCall struct {
	kind     ChangeKind
	file, to operand
	// follows is set if it acts on what a final link points to.
	follows bool
	// flags is the argument that may alter the kind, or whether it follows.
	flags int
}

func at(folder int) operand  { return operand{folder, folder + 1} }
func named(path int) operand { return operand{none, path} }

// opened is a file that the first argument has open.
var opened = operand{0, none}

func fileCalls() map[uint32]fileCall {
	calls := map[uint32]fileCall{
		unix.SYS_OPENAT:        {kind: Write, file: at(0), follows: true, flags: 2},
		unix.SYS_OPENAT2:       {kind: Write, file: at(0), follows: true, flags: 2},
		unix.SYS_TRUNCATE:      {kind: Write, file: named(0), follows: true, flags: none},
		unix.SYS_MKDIRAT:       {kind: Create, file: at(0), flags: none},
		unix.SYS_MKNODAT:       {kind: Create, file: at(0), flags: none},
		unix.SYS_SYMLINKAT:     {kind: Create, file: at(1), flags: none},
		unix.SYS_UNLINKAT:      {kind: Remove, file: at(0), flags: none},
		unix.SYS_LINKAT:        {kind: Link, file: at(0), to: at(2), flags: 4},
		unix.SYS_RENAMEAT:      {kind: Rename, file: at(0), to: at(2), flags: none},
		unix.SYS_RENAMEAT2:     {kind: Rename, file: at(0), to: at(2), flags: 4},
		unix.SYS_FCHMOD:        {kind: Alter, file: opened, flags: none},
		unix.SYS_FCHMODAT:      {kind: Alter, file: at(0), follows: true, flags: none},
		unix.SYS_FCHMODAT2:     {kind: Alter, file: at(0), follows: true, flags: 3},
		unix.SYS_FCHOWN:        {kind: Alter, file: opened, flags: none},
		unix.SYS_FCHOWNAT:      {kind: Alter, file: at(0), follows: true, flags: 4},
		unix.SYS_UTIMENSAT:     {kind: Alter, file: at(0), follows: true, flags: 3},
		unix.SYS_SETXATTR:      {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_LSETXATTR:     {kind: Alter, file: named(0), flags: none},
		unix.SYS_FSETXATTR:     {kind: Alter, file: opened, flags: none},
		unix.SYS_SETXATTRAT:    {kind: Alter, file: at(0), follows: true, flags: 2},
		unix.SYS_REMOVEXATTR:   {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_LREMOVEXATTR:  {kind: Alter, file: named(0), flags: none},
		unix.SYS_FREMOVEXATTR:  {kind: Alter, file: opened, flags: none},
		unix.SYS_REMOVEXATTRAT: {kind: Alter, file: at(0), follows: true, flags: 2},
	}
	maps.Copy(calls, olderFileCalls())
	return calls
}

// writing are the flags with which an open may change something.
const writing = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC

// withFlags returns the call as its flags make it, or false if it changes nothing.
func (c fileCall) withFlags(flags uint64) (fileCall, bool) {
	switch c.kind {
	case Write:
		// O_TMPFILE includes O_DIRECTORY, and its file has no name until it is linked.
		if flags&writing == 0 || flags&(unix.O_DIRECTORY|unix.O_PATH) != 0 {
			return c, false
		}
		exclusive := flags&unix.O_CREAT != 0 && flags&unix.O_EXCL != 0
		c.follows = !exclusive && flags&unix.O_NOFOLLOW == 0
		if exclusive || flags&writing == unix.O_CREAT {
			c.kind = Create
		}
	case Link:
		c.follows = flags&unix.AT_SYMLINK_FOLLOW != 0
	case Rename:
		if flags&unix.RENAME_EXCHANGE != 0 {
			c.kind = Exchange
		}
	default:
		c.follows = flags&unix.AT_SYMLINK_NOFOLLOW == 0
	}
	return c, true
}
