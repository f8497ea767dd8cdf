package watch

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

func olderFileCalls() map[uint32]fileCall { return nil }
