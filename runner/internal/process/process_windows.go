package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// ExitStatus returns the status of a process that has ended; it is negative for an exception.
func ExitStatus(state *os.ProcessState) int { return int(int32(state.ExitCode())) }

// Windows reuses process numbers at once, so a program that has ended is forgotten.
func hasMembers(int) bool { return false }

func kill(leaders []int) []string {
	for _, pid := range leaders {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(pid)).Run() // it may be gone already
	}
	return nil
}
