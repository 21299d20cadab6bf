// Package observe finds out what a piece of work takes from the file system, and tells later whether that has changed.
//
// A Trace gathers accesses. Code in this process reports its own; on Linux, a seccomp filter reports those of
// programs. Each path is walked as the kernel walks it, so that the links on the way count too. Sealing the trace
// turns what was touched into Facts, and as long as they all hold, the work would meet the same files again.
package observe

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"strconv"
	"strings"
)

// An Aspect is how much of a path a Fact is about. Content outranks Metadata and leaves out the time, so that
// it survives a new checkout.
type Aspect uint8

// The aspects.
const (
	Kind     Aspect = iota // whether there is anything, its type and permissions, and where a link leads
	Metadata               // a file's size and time
	Content
	Listing // the names and types in a folder
)

// A Fact is the state of one path, which has no link in it but perhaps at its end.
type Fact struct {
	Path   string
	Aspect Aspect
	Value  string
	Stamp  uint64 // if not 0, a file with this stamp has this value
}

const (
	missing    = "missing"
	linkPrefix = "link to "
)

// IsMissing reports whether there was nothing at the path.
func (f Fact) IsMissing() bool { return f.Value == missing }

// IsFolder reports whether f says no more than that its path is a folder.
func (f Fact) IsFolder() bool { return f.Aspect == Kind && strings.HasPrefix(f.Value, "d") }

// HasContent returns a test for whether a fact says that its file holds data.
func HasContent(data []byte) func(Fact) bool {
	sum := sha256.Sum256(data)
	digest := hex.EncodeToString(sum[:digestSize])
	return func(f Fact) bool { return f.Aspect == Content && strings.HasSuffix(f.Value, digest) }
}

// Target returns where a link leads, or "" if f is not about one.
func (f Fact) Target() string {
	if target, ok := strings.CutPrefix(f.Value, linkPrefix); ok {
		return target
	}
	return ""
}

// A status is what lstat says of a path.
type status struct {
	exists   bool
	denied   bool // a folder on the way cannot be searched
	mode     fs.FileMode
	size     int64
	modified int64
	stamp    uint64 // differs after any change, unless the file is fresh
	fresh    bool   // it changed so lately that another change might leave the same stamp
}

func (s status) isFile() bool { return s.exists && s.mode.IsRegular() }
func (s status) isLink() bool { return s.mode&fs.ModeSymlink != 0 }

// same reports whether nothing has happened to a path. What happens within a folder does not count.
func (s status) same(other status) bool {
	return s.exists == other.exists && s.mode == other.mode && (s.mode.IsDir() || s.stamp == other.stamp)
}

func stampOf(parts ...uint64) uint64 {
	stamp := uint64(1)
	for _, part := range parts {
		stamp = (stamp ^ part) * 0x9e3779b97f4a7c15
		stamp ^= stamp >> 32
	}
	return stamp | 1
}

// fact describes a path whose status is s.
func (d *Disk) fact(path string, aspect Aspect, s status) (Fact, error) {
	f := Fact{Path: path, Aspect: aspect}
	var detail string
	var err error
	switch {
	case s.denied:
		f.Value = "out of reach"
		return f, nil
	case !s.exists:
		f.Value = missing
		return f, nil
	case s.isLink():
		detail, err = os.Readlink(path)
		f.Value = linkPrefix + detail
		return f, err
	case aspect == Listing && s.mode.IsDir():
		detail, err = listing(path)
	case aspect == Kind || !s.isFile():
	case aspect == Metadata:
		detail = strconv.FormatInt(s.size, 10) + " " + strconv.FormatInt(s.modified, 10)
	default:
		detail, err = d.digest(path, s)
		if !s.fresh {
			f.Stamp = s.stamp
		}
	}
	if os.IsPermission(err) {
		detail, err = "unreadable "+strconv.FormatUint(s.stamp, 16), nil
	}
	f.Value = s.mode.String() + detail
	return f, err
}

func listing(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var text []byte
	for _, entry := range entries {
		text = append(text, entry.Name()...)
		text = append(text, 0, entry.Type().String()[0])
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:digestSize]), err
}

// Now returns what f would be if it were made now, and whether that is what it says.
func (d *Disk) Now(f Fact) (now Fact, holds bool) {
	s := lstat(f.Path)
	if f.Stamp != 0 && f.Stamp == s.stamp {
		return f, true
	}
	now, err := d.fact(f.Path, f.Aspect, s)
	return now, err == nil && now.Value == f.Value
}

// Change says in a few words how now differs from f.
func (f Fact) Change(now Fact) string {
	switch {
	case f.IsMissing():
		return f.Path + " has appeared"
	case now.IsMissing():
		return f.Path + " is gone"
	case f.Aspect == Listing:
		return "the names in " + f.Path + " have changed"
	}
	return f.Path + " has changed"
}
