//go:build unix

package plainfile

import (
	"os"
	"syscall"
)

// Open is os.Open for a file that needs no deadlines.
func Open(path string) (*os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return os.Open(path) // for its retries and its wording
	}
	return os.NewFile(uintptr(fd), path), nil
}
