//go:build amd64 || arm64

package observe

// The usher is a second process of this program, which lets calls go on when this process cannot.
//
//   - Go starts a program with vfork, which stalls the garbage collector, and with it any goroutine, until the child
//     has called execve. So the usher answers up to that call, whose arguments are known anyway.
//   - Once nobody listens, every filtered call fails. So the usher serves the daemons that outlive this process.
//
// It cannot do the observing: under Yama, only an ancestor may read a process's memory.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const usherName = "litrun-usher"

func init() {
	if len(os.Args) == 1 && os.Args[0] == usherName {
		runUsher(unix.Stdin)
		os.Exit(0)
	}
}

// An usherLine is the socket to the usher.
type usherLine struct {
	mu     sync.Mutex
	socket *os.File
}

var usher usherLine

func startUsher() error {
	usher.mu.Lock()
	defer usher.mu.Unlock()
	if usher.socket != nil {
		return nil
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), usherName), os.NewFile(uintptr(pair[1]), usherName)
	defer func() { _ = theirs.Close() }()
	cmd := exec.Cmd{
		Path:        "/proc/self/exe",
		Args:        []string{usherName},
		Dir:         "/",
		Stdin:       theirs,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return errors.Join(err, ours.Close())
	}
	go func() { _ = cmd.Wait() }()
	usher.socket = ours
	return nil
}

// admit hands the usher a listener, and waits until it has it.
func (u *usherLine) admit(l listener) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	taken := []byte{0}
	err := unix.Sendmsg(int(u.socket.Fd()), taken, unix.UnixRights(int(l)), nil, unix.MSG_NOSIGNAL)
	if err == nil {
		_, err = u.socket.Read(taken)
	}
	if err == nil && taken[0] == 0 {
		err = unix.EMFILE
	}
	if err != nil {
		return fmt.Errorf("%s: %w", usherName, err)
	}
	return nil
}

func runUsher(socket int) {
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT) // it ends with its last process
	var listeners sync.WaitGroup
	defer listeners.Wait()
	for {
		control := make([]byte, unix.CmsgSpace(4))
		n, size, _, _, err := unix.Recvmsg(socket, []byte{0}, control, 0)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			return
		}
		taken := []byte{0}
		if messages, _ := unix.ParseSocketControlMessage(control[:size]); len(messages) == 1 {
			if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) == 1 {
				listeners.Go(func() { attend(listener(fds[0]), socket) })
				taken[0] = 1
			}
		}
		_, _ = unix.Write(socket, taken) // the next read shows if the other side has gone
	}
}

func attend(l listener, socket int) {
	var n notification
	for n.number != unix.SYS_EXECVE && l.receive(&n) {
		l.allow(&n)
	}
	// With no events asked for, this waits until either has hung up.
	fds := []unix.PollFd{{Fd: int32(l)}, {Fd: int32(socket)}}
	for (fds[0].Revents|fds[1].Revents)&unix.POLLHUP == 0 {
		_, _ = unix.Poll(fds, -1)
	}
	l.serve(func(*notification) {}, func() {})
}
