package observe

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_AARCH64

func olderCalls() map[uint32]systemCall { return nil }
