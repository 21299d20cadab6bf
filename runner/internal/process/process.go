// Package process starts programs so that they can be ended with everything that they have started.
package process

import (
	"errors"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/litrun/litrun/runner/internal/observe"
)

// A Group is the processes of one test. The zero value is ready, and it is safe for concurrent use.
type Group struct {
	// Trace, if set, records what the programs do with files.
	Trace *observe.Trace

	mu       sync.Mutex
	families []family
	killed   bool
	strays   []string
}

// Start starts a copy of cmd.
func (g *Group) Start(cmd exec.Cmd) (*exec.Cmd, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.killed {
		return nil, errors.New("the test has ended")
	}
	g.Trace.NoteArguments(cmd.Args[1:])
	for delay := time.Millisecond; ; delay *= 2 {
		attempt := cmd
		prepare(&attempt)
		err := g.Trace.Start(cmd.Path, cmd.Dir, attempt.Start)
		if err == nil {
			f, err := adopt(&attempt)
			if err != nil {
				return nil, errors.Join(err, attempt.Process.Kill(), attempt.Wait())
			}
			g.families = append(g.families, f)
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
	g.mu.Lock()
	defer g.mu.Unlock()
	g.families = slices.DeleteFunc(g.families, func(f family) bool {
		if f.leader != cmd.Process.Pid || f.hasMembers() {
			return false
		}
		f.release()
		return true
	})
	return ExitStatus(cmd.ProcessState)
}

// ErrOutOfMemory is the error for a program that the system has ended to free memory.
var ErrOutOfMemory = errors.New("the system ran out of memory and killed it")

// Run is Start and then Wait.
func (g *Group) Run(cmd exec.Cmd) (int, error) {
	before := memoryKills()
	started, err := g.Start(cmd)
	if err != nil {
		return 0, err
	}
	status := g.Wait(started)
	// A shell reports its child's signal as 128 and its number.
	if kill := int(syscall.SIGKILL); (status == -kill || status == 128+kill) && memoryKills() > before {
		return status, ErrOutOfMemory
	}
	return status, nil
}

// Inherit takes over what is left of another group, which is no longer in use.
func (g *Group) Inherit(other *Group) {
	other.mu.Lock()
	defer other.mu.Unlock()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.families = append(g.families, other.families...)
	g.strays = append(g.strays, other.strays...)
	other.families = nil
}

// Kill ends every process of the group for good. It describes those that the group did not start itself.
func (g *Group) Kill() (strays []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.families) > 0 {
		g.strays = append(g.strays, kill(g.families)...)
	}
	for _, f := range g.families {
		f.release()
	}
	g.killed, g.families = true, nil
	return g.strays
}
