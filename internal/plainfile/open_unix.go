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

// readOpen returns the text of a small regular file in two calls, and closes it. It leaves any other as it was.
func readOpen(fd int) ([]byte, bool) {
	const maxSmall = 1 << 20
	var st syscall.Stat_t
	if syscall.Fstat(fd, &st) != nil || st.Mode&syscall.S_IFMT != syscall.S_IFREG || st.Size > maxSmall {
		return nil, false
	}
	data := make([]byte, st.Size+1) // one more shows that the size was not all
	if n, err := syscall.Pread(fd, data, 0); err != nil || int64(n) != st.Size {
		return nil, false
	}
	_ = syscall.Close(fd) // nothing was written
	return data[:st.Size], true
}

// readOrOpen returns the text of a small file, or else the open file.
func readOrOpen(path string) ([]byte, *os.File, error) {
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		file, err := os.Open(path)
		return nil, file, err
	}
	if data, ok := readOpen(fd); ok {
		return data, nil, nil
	}
	return nil, os.NewFile(uintptr(fd), path), nil
}
