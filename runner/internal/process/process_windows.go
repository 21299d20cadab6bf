package process

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// pipeWait bounds the wait for a program's output once it has ended. A process outside its job may hold the pipe.
const pipeWait = 10 * time.Second

// prepare has the program start suspended, so that it is in its job before it can start another.
func prepare(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_SUSPENDED}
	cmd.WaitDelay = cmp.Or(cmd.WaitDelay, pipeWait)
}

// A family is a program and its descendants, in a job object. Closing that ends them, also if litrun is killed.
type family struct {
	leader int
	job    windows.Handle
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

func adopt(cmd *exec.Cmd) (family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return family{}, err
	}
	limits := new(windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION)
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	var pinner runtime.Pinner // the call takes the address as a number
	pinner.Pin(limits)
	defer pinner.Unpin()
	_, limitErr := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(limits)), uint32(unsafe.Sizeof(*limits)))
	handleErr := cmd.Process.WithHandle(func(process uintptr) {
		err = windows.AssignProcessToJobObject(job, windows.Handle(process))
		if status, _, _ := resumeProcess.Call(process); status != 0 {
			err = windows.NTStatus(status)
		}
	})
	if err = errors.Join(err, limitErr, handleErr); err != nil {
		return family{}, errors.Join(err, windows.CloseHandle(job))
	}
	return family{leader: cmd.Process.Pid, job: job}, nil
}

// The job stays until the test ends, since a later line may need what this one has left running.
func (family) hasMembers() bool { return true }

func (f family) release() { _ = windows.CloseHandle(f.job) }

func kill(families []family) []string {
	for _, f := range families {
		_ = windows.TerminateJobObject(f.job, 1) // closing it is a second try
	}
	return nil
}

// ExitStatus returns the status of a process that has ended; it is negative for an exception.
func ExitStatus(state *os.ProcessState) int { return int(int32(state.ExitCode())) }

func memoryKills() int { return 0 }

// GuardFolder does nothing on Windows.
func GuardFolder(string) (release func()) { return func() {} }
