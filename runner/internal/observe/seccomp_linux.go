//go:build amd64 || arm64

package observe

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A notification is the kernel's struct seccomp_notif: a system call that is being held.
type notification struct {
	id     uint64
	pid    uint32
	_      uint32
	number uint32
	arch   uint32
	_      uint64
	args   [6]uint64
}

// A response is the kernel's struct seccomp_notif_resp.
type response struct {
	id    uint64
	_     int64
	_     int32
	flags uint32
}

var (
	programFilter = sync.OnceValue(func() []unix.SockFilter {
		return filterFor(slices.Sorted(maps.Keys(systemCalls())))
	})

	// Go makes some calls without telling its scheduler. To hold one would hold the garbage collector, and so
	// the goroutine that is to let the call go on.
	threadFilter = sync.OnceValue(func() []unix.SockFilter {
		return filterFor(slices.DeleteFunc(slices.Sorted(maps.Keys(systemCalls())), func(number uint32) bool {
			return systemCalls()[number].raw
		}))
	})
)

// filterFor returns a program that holds the given calls, those newer than we know, and those of another ABI.
func filterFor(numbers []uint32) []unix.SockFilter {
	const (
		load     = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		ifEqual  = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		ifAbove  = unix.BPF_JMP | unix.BPF_JGT | unix.BPF_K
		answer   = unix.BPF_RET | unix.BPF_K
		atNumber = 0
		atArch   = 4
	)
	count := uint8(len(numbers))
	filter := []unix.SockFilter{
		{Code: load, K: atArch},
		{Code: ifEqual, K: nativeArch, Jf: count + 3},
		{Code: load, K: atNumber},
		{Code: ifAbove, K: lastKnownCall, Jt: count + 1},
	}
	for i, number := range numbers {
		filter = append(filter, unix.SockFilter{Code: ifEqual, K: number, Jt: count - uint8(i)})
	}
	return append(filter,
		unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_ALLOW},
		unix.SockFilter{Code: answer, K: unix.SECCOMP_RET_USER_NOTIF})
}

// A listener is the descriptor on which a filter's calls arrive.
type listener int

// unprivileged is set once a filter has needed no_new_privs, under which set-user-ID programs gain nothing.
var unprivileged atomic.Bool

// install puts the filter on the calling thread.
func install(filter []unix.SockFilter) (listener, error) {
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	try := func(flags uintptr) (uintptr, unix.Errno) {
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
		fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
			uintptr(unsafe.Pointer(&program)))
		return fd, errno
	}
	flags := uintptr(unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	fd, errno := try(flags)
	if errno == unix.EINVAL { // before Linux 5.19
		flags = 0
		fd, errno = try(flags)
	}
	if errno == unix.EACCES && unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == nil {
		unprivileged.Store(true)
		fd, errno = try(flags)
	}
	runtime.KeepAlive(filter)
	if errno != 0 {
		return 0, fmt.Errorf("seccomp: %w", errno)
	}
	// Since Linux 6.6, the caller and the listener can take turns on one processor, which is several times faster.
	_ = unix.IoctlSetInt(int(fd), unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	return listener(fd), nil
}

func (l listener) close() error { return unix.Close(int(l)) }

func (l listener) ioctl(request uintptr, argument unsafe.Pointer) unix.Errno {
	for {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(l), request, uintptr(argument)); errno != unix.EINTR {
			return errno
		}
	}
}

// receive waits for a call. It reports false when the filter has no process left.
func (l listener) receive(n *notification) bool {
	fds := []unix.PollFd{{Fd: int32(l), Events: unix.POLLIN}}
	for {
		_, err := unix.Poll(fds, -1)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil || fds[0].Revents&(unix.POLLHUP|unix.POLLNVAL) != 0:
			return false
		case fds[0].Revents&unix.POLLIN == 0: // a signal came while the kernel waited for a lock
			continue
		}
		*n = notification{}
		if l.ioctl(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(n)) == 0 {
			return true
		}
	}
}

// allow lets a call go on, unless its process has been killed.
func (l listener) allow(n *notification) {
	r := response{id: n.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
	_ = l.ioctl(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r))
}

// serve shows each call to handle before it goes on, until the filter has no process left.
// Calls are numbered, so a gap shows that one was withdrawn.
func (l listener) serve(handle func(*notification), withdrawn func()) {
	var n notification
	for last := uint64(0); l.receive(&n); last = n.id {
		if last != 0 && n.id != last+1 {
			withdrawn()
		}
		handle(&n)
		l.allow(&n)
	}
	_ = l.close()
}
