//go:build unix

package main

import (
	"errors"

	"golang.org/x/sys/unix"
)

// awaitClosedStdout returns true when the pipe on stdout has lost its reader, which a write would show only later.
func awaitClosedStdout() bool {
	fds := []unix.PollFd{{Fd: int32(unix.Stdout)}}
	for {
		if _, err := unix.Poll(fds, -1); !errors.Is(err, unix.EINTR) {
			return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
		}
	}
}
