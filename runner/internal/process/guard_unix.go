//go:build unix

package process

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// The guard cleans up if this process is killed outright. It is a shell that sleeps until its input is closed,
// and then reads the ledger: a deleted file with a line for each live process group and temporary folder.
// On Linux it also ends what has such a folder as TMPDIR, since a program runs for a moment before it is entered.
const guardScript = `trap '' HUP INT QUIT TERM
read -r _
while IFS= read -r line; do
	case $line in
	k*) kill -s KILL -- -$((${line#k})) ;;
	r*) set -- "$@" "${line#r}" ;;
	esac
done <&3
for folder; do
	for file in $(grep -lzxF "TMPDIR=$folder" /proc/[0-9]*/environ); do
		file=${file%/*}
		kill -s KILL "${file##*/}"
	done
	rm -rf -- "$folder"
done`

type ledger struct {
	file     *os.File
	lifeline *os.File // the guard's input, which stays open for good

	mu   sync.Mutex
	size int64
	free map[int][]int64 // the offsets of lines that are struck out, by their length
}

var (
	guardMu sync.Mutex
	guard   *ledger
)

func theGuard() (*ledger, error) {
	guardMu.Lock()
	defer guardMu.Unlock()
	if guard != nil {
		return guard, nil
	}
	file, err := os.CreateTemp("", "litrun-guard")
	if err != nil {
		return nil, err
	}
	input, lifeline, err := os.Pipe()
	if err = errors.Join(err, os.Remove(file.Name())); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	defer func() { _ = input.Close() }()
	cmd := exec.Cmd{
		Path:        "/bin/sh",
		Args:        []string{"litrun-guard", "-c", guardScript},
		Dir:         "/",
		Stdin:       input,
		ExtraFiles:  []*os.File{file},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, file.Close(), lifeline.Close())
	}
	guard = &ledger{file: file, lifeline: lifeline, free: map[int][]int64{}}
	return guard, cmd.Process.Release()
}

// enter adds a line to the ledger, and returns how to strike it out. Tests run also if there can be no guard.
func enter(line string) (strike func()) {
	l, err := theGuard()
	if err != nil {
		return func() {}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	offset, length := l.size, len(line)+1
	if free := l.free[length]; len(free) > 0 {
		offset, l.free[length] = free[len(free)-1], free[:len(free)-1]
	} else {
		l.size += int64(length)
	}
	_, _ = l.file.WriteAt([]byte(line+"\n"), offset)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		_, _ = l.file.WriteAt([]byte("#"), offset)
		l.free[length] = append(l.free[length], offset)
	}
}

func guardGroup(leader int) (strike func()) { return enter(fmt.Sprintf("k%10d", leader)) }

// GuardFolder has dir removed if this process ends before release is called.
func GuardFolder(dir string) (release func()) {
	if strings.Contains(dir, "\n") {
		return func() {}
	}
	return enter("r" + dir)
}
