//go:build unix

package observe

import (
	"errors"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

var fileTypes = map[uint32]fs.FileMode{
	unix.S_IFDIR:  fs.ModeDir,
	unix.S_IFLNK:  fs.ModeSymlink,
	unix.S_IFIFO:  fs.ModeNamedPipe,
	unix.S_IFSOCK: fs.ModeSocket,
	unix.S_IFCHR:  fs.ModeDevice,
	unix.S_IFBLK:  fs.ModeDevice,
}

func lstat(path string) status {
	var st unix.Stat_t
	err := unix.Lstat(path, &st)
	for errors.Is(err, unix.EINTR) {
		err = unix.Lstat(path, &st)
	}
	if err != nil {
		return status{denied: errors.Is(err, unix.EACCES)}
	}
	mode := fileTypes[uint32(st.Mode)&unix.S_IFMT] | fs.FileMode(st.Mode).Perm() //nolint:unconvert // 16 bits on macOS
	if st.Mode&(unix.S_ISUID|unix.S_ISGID) != 0 && mode.IsRegular() {
		mode |= fs.ModeSetuid
	}
	// A file's times advance with the kernel's tick or, on some file systems, in whole seconds.
	tick := 20 * time.Millisecond
	if st.Ctim.Nsec == 0 {
		tick = 2 * time.Second
	}
	changed, modified := st.Ctim.Nano(), st.Mtim.Nano()
	device := uint64(st.Dev) //nolint:unconvert // 32 bits on macOS
	return status{
		exists:   true,
		mode:     mode,
		size:     st.Size,
		modified: modified,
		stamp:    stampOf(device, st.Ino, uint64(st.Size), uint64(modified), uint64(changed), uint64(mode)),
		fresh:    time.Since(time.Unix(0, changed)).Abs() < tick,
	}
}
