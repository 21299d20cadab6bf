package observe

import "golang.org/x/sys/unix"

const nativeArch = unix.AUDIT_ARCH_X86_64

// olderCalls are those that newer architectures have only in their "at" forms.
func olderCalls() map[uint32]systemCall {
	return map[uint32]systemCall{
		unix.SYS_OPEN:      opening(first, 1),
		unix.SYS_CREAT:     following(Replace, first),
		unix.SYS_STAT:      following(Stat, first),
		unix.SYS_LSTAT:     direct(Stat, first),
		unix.SYS_ACCESS:    following(Probe, first),
		unix.SYS_READLINK:  direct(Probe, first),
		unix.SYS_GETDENTS:  {record: (*caller).list},
		unix.SYS_MKDIR:     direct(Change, first),
		unix.SYS_MKNOD:     direct(Change, first),
		unix.SYS_RMDIR:     direct(Change, first),
		unix.SYS_UNLINK:    direct(Change, first),
		unix.SYS_SYMLINK:   direct(Change, second),
		unix.SYS_LINK:      linking(first, second),
		unix.SYS_RENAME:    renaming(first, second, Replace),
		unix.SYS_CHMOD:     following(Change, first),
		unix.SYS_CHOWN:     following(Change, first),
		unix.SYS_LCHOWN:    direct(Change, first),
		unix.SYS_UTIME:     following(Change, first),
		unix.SYS_UTIMES:    following(Change, first),
		unix.SYS_FUTIMESAT: following(Change, firstAt),
		unix.SYS_PIPE:      ownPipe,
	}
}
