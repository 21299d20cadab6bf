//go:build unix

package process

import (
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// ExitStatus returns the status of a process that has ended, or the negated number of the signal that ended it.
func ExitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return -int(status.Signal())
	}
	return state.ExitCode()
}

func prepare(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

// A family is the process group that a program leads.
type family struct {
	leader  int
	release func()
}

func adopt(cmd *exec.Cmd) (family, error) {
	return family{leader: cmd.Process.Pid, release: guardGroup(cmd.Process.Pid)}, nil
}

func (f family) hasMembers() bool { return syscall.Kill(-f.leader, 0) == nil }

// An entry is a row of the system's process table.
type entry struct{ pid, parent, group int }

// kill ends the process groups, and those descendants of their members that have moved to other groups.
func kill(families []family) (strays []string) {
	var leaders []int
	for _, f := range families {
		leaders = append(leaders, f.leader)
	}
	signal := func(s syscall.Signal) {
		for _, leader := range leaders {
			_ = syscall.Kill(-leader, s) // the group may be gone already
		}
	}
	signal(syscall.SIGSTOP) // so that the table stays true while it is read
	table := processTable()
	var doomed []int
	for grew := true; grew; {
		before := len(doomed)
		for _, e := range table {
			if (slices.Contains(leaders, e.group) || slices.Contains(doomed, e.parent)) &&
				!slices.Contains(doomed, e.pid) {
				doomed = append(doomed, e.pid)
			}
		}
		grew = len(doomed) > before
	}
	for _, pid := range doomed {
		if !slices.Contains(leaders, pid) {
			strays = append(strays, describe(pid))
		}
	}
	for _, pid := range doomed {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	signal(syscall.SIGKILL)
	return strays
}
