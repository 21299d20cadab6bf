// Package process starts programs so that they can be ended with everything that they have started.
package process

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A Group is the processes of one test. The zero value is ready, and it is safe for concurrent use.
type Group struct {
	mu      sync.Mutex
	leaders []int // each program that was started leads a process group of its own
	killed  bool
	strays  []string
}

// Start starts a copy of cmd.
func (g *Group) Start(cmd exec.Cmd) (*exec.Cmd, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.killed {
		return nil, errors.New("the test has ended")
	}
	for delay := time.Millisecond; ; delay *= 2 {
		attempt := cmd
		attempt.SysProcAttr = attributes()
		err := attempt.Start()
		if err == nil {
			g.leaders = append(g.leaders, attempt.Process.Pid)
			return &attempt, nil
		}
		// A script that a test has just written stays open in another test's child until that child calls exec.
		if !errors.Is(err, syscall.ETXTBSY) || delay > time.Second {
			return nil, err
		}
		time.Sleep(delay)
	}
}

// Wait returns the exit status of cmd, negative for a signal, once it has ended and its output has been closed.
func (g *Group) Wait(cmd *exec.Cmd) int {
	_ = cmd.Wait() // the status says all that matters
	if pid := cmd.Process.Pid; !hasMembers(pid) {
		g.mu.Lock()
		g.leaders = slices.DeleteFunc(g.leaders, func(leader int) bool { return leader == pid })
		g.mu.Unlock()
	}
	return ExitStatus(cmd.ProcessState)
}

// Run is Start and then Wait.
func (g *Group) Run(cmd exec.Cmd) (int, error) {
	started, err := g.Start(cmd)
	if err != nil {
		return 0, err
	}
	return g.Wait(started), nil
}

// Kill ends every process of the group for good. It describes those that the group did not start itself.
func (g *Group) Kill() (strays []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.leaders) > 0 {
		g.strays = kill(g.leaders)
	}
	g.killed, g.leaders = true, nil
	return g.strays
}
