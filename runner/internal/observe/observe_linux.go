//go:build amd64 || arm64

package observe

// A thread of this process installs a seccomp filter on itself, and then starts the program, which inherits the
// filter. At each system call that takes a path, the kernel holds the caller and tells a listener, which records
// the path and lets the call go on. Unlike ptrace, this leaves debuggers and LeakSanitizer working. A filter cannot
// be removed, so the thread is used once.

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Available returns why programs cannot be observed here, or nil.
func Available() error {
	if os.Getenv("LITRUN_OBSERVE") == "0" {
		return errors.New("LITRUN_OBSERVE is 0")
	}
	return probe()
}

var probe = sync.OnceValue(func() error {
	var system unix.Utsname
	var major, minor int
	if err := unix.Uname(&system); err != nil {
		return err
	}
	_, err := fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	if err != nil || major < 5 || major == 5 && minor < 8 { // before, a listener never learns that it is done
		return errors.New("that needs Linux 5.8")
	}
	scope, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope")
	if level := strings.TrimSpace(string(scope)); level == "3" || level == "2" && os.Geteuid() != 0 {
		return errors.New("kernel.yama.ptrace_scope forbids it")
	}
	t := ByStamps().NewTrace(Scope{})
	t.call(func() { _ = unix.Access("/", unix.F_OK) })
	if found := t.Seal(); len(found.Facts) == 0 {
		return errors.New(strings.TrimPrefix(found.Unseen, cannotObserve))
	}
	return nil
})

const cannotObserve = "it cannot be observed: "

// onFilteredThread calls work on a new thread that has the filter, and waits for it.
func onFilteredThread(filter []unix.SockFilter, work func(l listener) error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread() // never undone, so that the thread ends with the goroutine
		if unix.Gettid() == os.Getpid() {
			// The main thread cannot end. Holding it makes the next goroutine take another.
			defer runtime.UnlockOSThread()
			done <- onFilteredThread(filter, work)
			return
		}
		l, err := install(filter)
		if err == nil {
			err = work(l)
		}
		done <- err
	}()
	return <-done
}

// Start calls start, which starts the program at path in dir, and records the accesses of that program and its
// descendants. If that cannot be done, the program still starts.
func (t *Trace) Start(path, dir string, start func() error) (err error) {
	if t == nil || Available() != nil {
		return start()
	}
	t.Note(Probe, dir)
	t.run(access{use: Run, path: path, follow: true}, dir)
	trouble := startUsher()
	if trouble == nil {
		trouble = onFilteredThread(programFilter(), func(l listener) error {
			if err := usher.admit(l); err != nil {
				return errors.Join(err, l.close())
			}
			if err = start(); err != nil {
				return l.close()
			}
			go l.serve(t.handle, t.interrupted)
			return nil
		})
	}
	if trouble != nil {
		t.Miss(cannotObserve + trouble.Error())
		return start()
	}
	return err
}

// Call calls work, and records the accesses that it makes on its own goroutine.
// Work must not note accesses itself: noting makes calls that would wait for the noting to end.
func (t *Trace) Call(work func()) {
	if t == nil || Available() != nil {
		work()
		return
	}
	t.call(work)
}

func (t *Trace) call(work func()) {
	trouble := onFilteredThread(threadFilter(), func(l listener) error {
		thread := unix.Gettid()
		go l.serve(func(n *notification) {
			if int(n.pid) != thread {
				t.Miss("a tool that runs in process has started a program")
			}
			t.handle(n)
		}, func() {})
		work()
		return nil
	})
	if trouble != nil {
		t.Miss(cannotObserve + trouble.Error())
		work()
	}
}

// interrupted notes that a signal came while a call was held, which may have made the call fail with EINTR.
func (t *Trace) interrupted() {
	t.update(func() { t.findings.Suspect = true })
}
