//go:build amd64 || arm64

package observe

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// manyCalls is how many calls it takes for the holding of them to be felt by a time limit.
const manyCalls = 20_000

// A caller is a thread that is held in a system call.
type caller struct {
	trace *Trace
	pid   int
	args  [6]uint64
}

func (t *Trace) handle(n *notification) {
	t.update(func() {
		t.calls++
		t.findings.Suspect = t.findings.Suspect || t.calls > manyCalls
	})
	call, known := systemCalls()[n.number]
	switch {
	case n.arch != nativeArch:
		t.Miss("it runs a program of another architecture")
	case !known:
		t.Miss(fmt.Sprintf("it makes system call %d, which litrun does not know", n.number))
	default:
		call.record(&caller{trace: t, pid: int(n.pid), args: n.args})
	}
}

// lost records that something about the caller cannot be found out, unless its call is bound to fail or it has gone.
func (c *caller) lost(err error) {
	if !errors.Is(err, unix.EFAULT) && !errors.Is(err, unix.ESRCH) && !errors.Is(err, unix.ENOENT) {
		c.trace.Miss(cannotObserve + err.Error())
	}
}

// memory reads as much of buffer as is mapped at address.
func (c *caller) memory(address uint64, buffer []byte) []byte {
	local := []unix.Iovec{{Base: &buffer[0], Len: uint64(len(buffer))}}
	n, err := unix.ProcessVMReadv(c.pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: len(buffer)}}, 0)
	if err != nil {
		c.lost(os.NewSyscallError("process_vm_readv", err))
		return nil
	}
	return buffer[:n]
}

func (c *caller) text(address uint64) string {
	for _, size := range [...]int{256, unix.PathMax} {
		if text, _, ended := bytes.Cut(c.memory(address, make([]byte, size)), []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

// descriptor returns the path of one of the caller's descriptors, or "" if it has none.
func (c *caller) descriptor(fd int32) string {
	link := fmt.Sprintf("/proc/%d/fd/%d", c.pid, fd)
	if fd == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", c.pid)
	}
	path, err := os.Readlink(link)
	if err != nil {
		c.lost(err)
	}
	if !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// path returns an operand in full, or "" if the call is about a descriptor, which was seen when it was opened.
func (c *caller) path(o operand) string {
	fd := int32(unix.AT_FDCWD)
	if o.dir != cwd {
		fd = int32(c.args[o.dir])
	}
	return c.from(fd, c.text(c.args[o.path]))
}

func (c *caller) from(fd int32, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if dir := c.descriptor(fd); dir != "" {
		return dir + "/" + path
	}
	return ""
}

func (c *caller) notePath(use Use, path string, follow bool) (real string) {
	if path == "" {
		return ""
	}
	return c.trace.note(access{use: use, path: path, follow: follow, pid: c.pid})
}

func (c *caller) note(use Use, o operand, follow bool) (real string) {
	return c.notePath(use, c.path(o), follow)
}

func (c *caller) open(o operand, flags uint64) {
	has := func(mask uint64) bool { return flags&mask == mask }
	use := Change
	switch {
	case has(unix.O_PATH), has(unix.O_DIRECTORY):
		use = Stat
	case has(unix.O_CREAT | unix.O_EXCL):
	case has(unix.O_CREAT | unix.O_TRUNC):
		use = Replace
	case has(unix.O_CREAT | unix.O_WRONLY):
		use = Append
	case flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) == unix.O_RDONLY:
		use = Read
	}
	c.note(use, o, !has(unix.O_NOFOLLOW))
}

// openHow is for openat2, whose third argument points to the flags, the mode and the rules for resolving.
func (c *caller) openHow() {
	how := c.memory(c.args[2], make([]byte, unix.SizeofOpenHow))
	if len(how) < unix.SizeofOpenHow {
		return
	}
	if binary.NativeEndian.Uint64(how[16:])&unix.RESOLVE_IN_ROOT != 0 {
		ownView.record(c)
	}
	c.open(firstAt, binary.NativeEndian.Uint64(how))
}

func (c *caller) list() { c.notePath(List, c.descriptor(int32(c.args[0])), true) }

func (c *caller) rename(from, to operand, use Use) {
	// What is in the folder would be read under other names.
	if source := c.note(Change, from, false); source != "" && !c.trace.isPrivate(source) && lstat(source).mode.IsDir() {
		c.trace.Miss("it moves the folder " + source)
	}
	c.note(use, to, false)
}

func (c *caller) execute(o operand) {
	path := c.path(o)
	if path == "" && o.dir != cwd {
		path = c.descriptor(int32(c.args[o.dir]))
	}
	if path != "" {
		c.trace.run(access{use: Run, path: path, follow: true, pid: c.pid}, c.descriptor(unix.AT_FDCWD))
	}
}

const usesNetwork = "it uses the network"

func (c *caller) socket() {
	if family := c.args[0]; family != unix.AF_UNIX && family != unix.AF_NETLINK {
		c.trace.Miss(usesNetwork)
	}
}

// nameServices are where the C library asks for the names of users, as most shells make it do.
var nameServices = []string{"/run/nscd/", "/var/run/nscd/", "/run/systemd/userdb/", "/var/lib/sss/pipes/"}

func (c *caller) connect() {
	address := c.memory(c.args[1], make([]byte, min(max(uint32(c.args[2]), 1), unix.SizeofSockaddrUnix)))
	if len(address) < 3 {
		return
	}
	path := unix.ByteSliceToString(address[2:])
	switch family := binary.NativeEndian.Uint16(address); {
	case family == unix.AF_NETLINK:
	case family != unix.AF_UNIX || path == "":
		c.trace.Miss(usesNetwork)
	case slices.ContainsFunc(nameServices, func(dir string) bool { return strings.HasPrefix(path, dir) }):
	default:
		real := c.notePath(Probe, c.from(unix.AT_FDCWD, path), true)
		if real != "" && !c.trace.isPrivate(real) && lstat(real).exists {
			c.trace.Miss("it talks to the server at " + real)
		}
	}
}

// filter is for a program that wants a filter of its own, which ours would refuse or outrank.
func (c *caller) filter() { c.trace.alter("it uses seccomp") }

func (c *caller) control() {
	switch c.args[0] {
	case unix.PR_SET_SECCOMP, unix.PR_GET_SECCOMP, unix.PR_GET_NO_NEW_PRIVS:
		c.filter()
	}
}

func (t *Trace) alter(reason string) {
	t.update(func() {
		t.findings.Altered = true
		t.miss(reason)
	})
}
