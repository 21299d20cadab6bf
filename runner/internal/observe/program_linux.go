//go:build amd64 || arm64

package observe

import (
	"bytes"
	"debug/elf"
	"io"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/litrun/litrun/internal/plainfile"
)

// maxInterpreters is how often Linux goes from a script to its interpreter, and once more for the loader.
const maxInterpreters = 6

// run records the execution of a program in dir, with the interpreters that the kernel opens for it.
func (t *Trace) run(a access, dir string) {
	for range maxInterpreters {
		path := t.note(a)
		s := lstat(path)
		if !s.isFile() {
			return
		}
		if unprivileged.Load() && isPrivileged(path, s) {
			t.alter("it runs " + path + ", which has privileges of its own")
		}
		next, err := interpreterOf(path, s)
		if err != nil {
			t.Miss(cannotObserve + err.Error())
		}
		if next == "" {
			return
		}
		a.path = next
		if !filepath.IsAbs(next) {
			a.path = dir + "/" + next
		}
	}
}

func isPrivileged(path string, s status) bool {
	_, err := unix.Getxattr(path, "security.capability", nil)
	return s.mode&fs.ModeSetuid != 0 || err == nil
}

var loaders sync.Map // the stamp of an ELF file to its interpreter

// interpreterOf returns what a script's #! line or an ELF file's header names, or "".
func interpreterOf(path string, s status) (string, error) {
	if loader, ok := loaders.Load(s.stamp); ok {
		return loader.(string), nil
	}
	file, err := plainfile.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, 256)
	n, _ := file.Read(head) // an empty file has no interpreter
	if line, ok := bytes.CutPrefix(head[:n], []byte("#!")); ok {
		name := strings.TrimLeft(string(line), " \t") + "\n"
		return name[:strings.IndexAny(name, " \t\n\x00")], nil
	}
	program, err := elf.NewFile(file)
	if err != nil {
		return "", nil // the shell will read it as a script
	}
	var loader string
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP {
			name, _ := io.ReadAll(io.LimitReader(segment.Open(), unix.PathMax))
			loader = unix.ByteSliceToString(name)
		}
	}
	if !s.fresh {
		loaders.Store(s.stamp, loader)
	}
	return loader, nil
}
