package observe

import (
	"hash/maphash"
	"io/fs"
	"os"
	"time"
)

// A copy keeps a file's size and time, which are all that there is to go by. So no stamp outlives the process.
var stampSeed = maphash.MakeSeed()

func lstat(path string) status {
	info, err := os.Lstat(path)
	if err != nil {
		return status{denied: os.IsPermission(err)}
	}
	mode := info.Mode()
	if mode&fs.ModeIrregular != 0 {
		if _, err := os.Readlink(path); err == nil { // a junction
			mode = fs.ModeSymlink
		}
	}
	modified := info.ModTime().UnixNano()
	return status{
		exists:   true,
		mode:     mode,
		size:     info.Size(),
		modified: modified,
		stamp:    stampOf(maphash.String(stampSeed, path), uint64(info.Size()), uint64(modified)),
		fresh:    time.Since(info.ModTime()).Abs() < 2*time.Second,
	}
}
