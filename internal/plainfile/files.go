package plainfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"syscall"
)

// MaxSize is the most that a tool may hold of one file or stream while it shares the process with other tests.
const MaxSize = 512 << 20

// ErrTooLarge is the error for input past MaxSize.
var ErrTooLarge = fmt.Errorf("more than %d MiB, the limit for a tool that runs in process", MaxSize>>20)

// IsShortage reports whether err comes from a limit, or from a lack of descriptors, memory or processes.
// It then says nothing about a test.
func IsShortage(err error) bool {
	for _, shortage := range [...]error{ErrTooLarge, syscall.EMFILE, syscall.ENFILE, syscall.ENOMEM, syscall.EAGAIN} {
		if errors.Is(err, shortage) {
			return true
		}
	}
	return false
}

// A Host runs a tool inside its own process, and is told what the tool does with files.
type Host interface {
	// Reading may give the contents, if it has them. They must not be changed.
	Reading(path string) (held []byte)
	Writing(path string)
	// Failed is told of each error, whatever the tool makes of it.
	Failed(err error)
}

type hostKey struct{}

// WithHost returns the context for a tool that host runs.
func WithHost(ctx context.Context, host Host) context.Context {
	return context.WithValue(ctx, hostKey{}, host)
}

// Files is a tool's way to files and streams. Without a host, it has no limit.
type Files struct{ host Host }

// For returns the Files of the tool that was given ctx.
func For(ctx context.Context) Files {
	host, _ := ctx.Value(hostKey{}).(Host)
	return Files{host: host}
}

func (f Files) report(err error) error {
	if err != nil && f.host != nil {
		f.host.Failed(err)
	}
	return err
}

// Read is os.ReadFile. The caller must not change what it gets under a host.
func (f Files) Read(path string) ([]byte, error) {
	if f.host != nil {
		if held := f.host.Reading(path); held != nil {
			return held, nil
		}
	}
	data, file, err := readOrOpen(path)
	if file == nil {
		return data, f.report(err)
	}
	defer func() { _ = file.Close() }()
	return f.ReadAll(file)
}

// ReadAll is io.ReadAll. The caller must not change what it gets under a host.
func (f Files) ReadAll(from io.Reader) ([]byte, error) {
	if pipe, ok := from.(*bytes.Buffer); ok && f.host != nil && pipe.Len() <= MaxSize { // the host is done with it
		return pipe.Next(pipe.Len()), nil
	}
	data, err := readAll(from, f.host != nil)
	return data, f.report(err)
}

// A Taker is a stream that can keep the bytes it gets, in place of a copy.
type Taker interface {
	Take(data []byte) error
}

// Give writes data, which the caller must not change afterwards.
func Give(to io.Writer, data []byte) error {
	if taker, ok := to.(Taker); ok {
		return taker.Take(data)
	}
	_, err := to.Write(data)
	return err
}

// Write is os.WriteFile.
func (f Files) Write(path string, data []byte) error {
	if f.host != nil {
		f.host.Writing(path)
	}
	return f.report(os.WriteFile(path, data, 0o666))
}

// Remove is os.Remove.
func (f Files) Remove(path string) error {
	if f.host != nil {
		f.host.Writing(path)
	}
	return f.report(os.Remove(path))
}

// SizeOf gives the length of a stream, or a small guess if that cannot be known.
func SizeOf(from io.Reader) int64 {
	switch from := from.(type) {
	case *os.File:
		if info, err := from.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	case interface{ Len() int }:
		return int64(from.Len())
	}
	return 4 << 10
}

// readAll gathers pieces and joins them once, so that an endless stream costs no more memory than the limit.
func readAll(from io.Reader, limited bool) ([]byte, error) {
	size := SizeOf(from)
	if limited && size > MaxSize {
		return nil, ErrTooLarge
	}
	var pieces [][]byte
	for total := 0; !limited || total <= MaxSize; size = min(2*size+512, 16<<20) {
		piece := make([]byte, size+1)
		n, err := io.ReadFull(from, piece)
		pieces, total = append(pieces, piece[:n]), total+n
		switch {
		case err == nil, limited && total > MaxSize:
		case !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF):
			return nil, err
		case len(pieces) == 1:
			return pieces[0], nil
		default:
			return bytes.Join(pieces, nil), nil
		}
	}
	debug.FreeOSMemory() // or the next collection would wait for several times as much
	return nil, ErrTooLarge
}
