//go:build unix

package state

import (
	"os"

	"golang.org/x/sys/unix"
)

func isWritable(dir string) bool {
	return os.MkdirAll(dir, 0o777) == nil && unix.Access(dir, unix.W_OK) == nil
}

func isOwn(dir string) bool {
	var st unix.Stat_t
	return unix.Lstat(dir, &st) == nil && int(st.Uid) == os.Geteuid() && st.Mode&unix.S_IFMT == unix.S_IFDIR
}
