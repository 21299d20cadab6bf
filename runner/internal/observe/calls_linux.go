//go:build amd64 || arm64

package observe

import (
	"maps"
	"sync"

	"golang.org/x/sys/unix"
)

// lastKnownCall is file_setattr, of Linux 6.17. Any later call might take a path.
const lastKnownCall = 469

// A systemCall says what a call does with its arguments.
type systemCall struct {
	record func(c *caller)
	raw    bool // Go's own library makes it behind the scheduler's back
}

// An operand is a path among a call's arguments.
type operand struct {
	dir, path int // the arguments' indices; dir is cwd if there is none
}

const cwd = -1

var (
	first   = operand{dir: cwd, path: 0}
	second  = operand{dir: cwd, path: 1}
	firstAt = operand{dir: 0, path: 1}
	thirdAt = operand{dir: 2, path: 3}
)

// following is a call that follows a link at the end of its path.
func following(use Use, o operand) systemCall {
	return systemCall{record: func(c *caller) { c.note(use, o, true) }}
}

// direct is a call that acts on such a link itself.
func direct(use Use, o operand) systemCall {
	return systemCall{record: func(c *caller) { c.note(use, o, false) }}
}

// flagged is a call that follows it unless the given argument has AT_SYMLINK_NOFOLLOW.
func flagged(use Use, flags int) systemCall {
	return systemCall{record: func(c *caller) { c.note(use, firstAt, c.args[flags]&unix.AT_SYMLINK_NOFOLLOW == 0) }}
}

func opening(o operand, flags int) systemCall {
	return systemCall{record: func(c *caller) { c.open(o, c.args[flags]) }}
}

func renaming(from, to operand, use Use) systemCall {
	return systemCall{record: func(c *caller) { c.rename(from, to, use) }}
}

// linking changes the source too: its count of links, and perhaps its text through the new name.
func linking(from, to operand) systemCall {
	return systemCall{record: func(c *caller) {
		c.note(Change, from, true)
		c.note(Change, to, false)
	}}
}

func unseen(reason string) systemCall {
	return systemCall{record: func(c *caller) { c.trace.Miss(reason) }}
}

func raw(call systemCall) systemCall {
	call.raw = true
	return call
}

var (
	ownView = raw(unseen("it changes its view of the file system"))
	// What goes through a program's own pipes is not searched for the names of the roots.
	ownPipe = systemCall{raw: true, record: func(c *caller) { c.trace.Tie() }}
)

var systemCalls = sync.OnceValue(func() map[uint32]systemCall {
	calls := map[uint32]systemCall{
		unix.SYS_OPENAT:     opening(firstAt, 2),
		unix.SYS_OPENAT2:    {record: (*caller).openHow},
		unix.SYS_NEWFSTATAT: flagged(Stat, 3),
		unix.SYS_STATX:      flagged(Stat, 2),
		unix.SYS_FACCESSAT:  following(Probe, firstAt),
		unix.SYS_FACCESSAT2: flagged(Probe, 3),
		unix.SYS_READLINKAT: direct(Probe, firstAt),
		unix.SYS_STATFS:     following(Probe, first),
		unix.SYS_CHDIR:      raw(following(Probe, first)),
		unix.SYS_GETDENTS64: {record: (*caller).list},
		unix.SYS_EXECVE:     {raw: true, record: func(c *caller) { c.execute(first) }},
		unix.SYS_EXECVEAT:   {record: func(c *caller) { c.execute(firstAt) }},

		unix.SYS_GETXATTR:          following(Probe, first),
		unix.SYS_LGETXATTR:         direct(Probe, first),
		unix.SYS_LISTXATTR:         following(Probe, first),
		unix.SYS_LLISTXATTR:        direct(Probe, first),
		unix.SYS_GETXATTRAT:        flagged(Probe, 2),
		unix.SYS_LISTXATTRAT:       flagged(Probe, 2),
		unix.SYS_INOTIFY_ADD_WATCH: following(Probe, second),

		unix.SYS_MKDIRAT:   direct(Change, firstAt),
		unix.SYS_MKNODAT:   direct(Change, firstAt),
		unix.SYS_UNLINKAT:  direct(Change, firstAt),
		unix.SYS_SYMLINKAT: direct(Change, operand{dir: 1, path: 2}),
		unix.SYS_LINKAT:    linking(firstAt, thirdAt),
		unix.SYS_RENAMEAT:  renaming(firstAt, thirdAt, Replace),
		unix.SYS_RENAMEAT2: renaming(firstAt, thirdAt, Change),
		unix.SYS_TRUNCATE:  following(Change, first),
		unix.SYS_FCHMODAT:  following(Change, firstAt),
		unix.SYS_FCHMODAT2: flagged(Change, 3),
		unix.SYS_FCHOWNAT:  flagged(Change, 4),
		unix.SYS_UTIMENSAT: flagged(Change, 3),

		unix.SYS_PIPE2:   ownPipe,
		unix.SYS_SOCKET:  {raw: true, record: (*caller).socket},
		unix.SYS_CONNECT: {record: (*caller).connect},
		unix.SYS_SECCOMP: {raw: true, record: (*caller).filter},
		unix.SYS_PRCTL:   {raw: true, record: (*caller).control},

		unix.SYS_IO_URING_SETUP:    unseen("it uses io_uring"),
		unix.SYS_OPEN_BY_HANDLE_AT: unseen("it opens a file by its handle"),
		unix.SYS_CHROOT:            ownView,
		unix.SYS_PIVOT_ROOT:        ownView,
		unix.SYS_MOUNT:             ownView,
		unix.SYS_MOVE_MOUNT:        ownView,
		unix.SYS_OPEN_TREE:         ownView,
		unix.SYS_SETNS:             ownView,
	}
	maps.Copy(calls, olderCalls())
	return calls
})
