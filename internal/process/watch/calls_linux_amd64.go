package watch

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// olderFileCalls are those that later processors have only in their "at" form.
func olderFileCalls() map[uint32]fileCall {
	return map[uint32]fileCall{
		unix.SYS_OPEN:      {kind: Write, file: named(0), follows: true, flags: 1},
		unix.SYS_CREAT:     {kind: Write, file: named(0), follows: true, flags: none},
		unix.SYS_MKDIR:     {kind: Create, file: named(0), flags: none},
		unix.SYS_MKNOD:     {kind: Create, file: named(0), flags: none},
		unix.SYS_SYMLINK:   {kind: Create, file: named(1), flags: none},
		unix.SYS_UNLINK:    {kind: Remove, file: named(0), flags: none},
		unix.SYS_RMDIR:     {kind: Remove, file: named(0), flags: none},
		unix.SYS_LINK:      {kind: Link, file: named(0), to: named(1), flags: none},
		unix.SYS_RENAME:    {kind: Rename, file: named(0), to: named(1), flags: none},
		unix.SYS_CHMOD:     {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_CHOWN:     {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_LCHOWN:    {kind: Alter, file: named(0), flags: none},
		unix.SYS_UTIME:     {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_UTIMES:    {kind: Alter, file: named(0), follows: true, flags: none},
		unix.SYS_FUTIMESAT: {kind: Alter, file: at(0), follows: true, flags: none},
	}
}
