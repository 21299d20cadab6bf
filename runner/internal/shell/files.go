package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/observe"
)

func mkdir(_ context.Context, _ *State, call *Call) (int, *Error) {
	return eachOperand(call, "mkdir", "p", func(set map[string]string, path string) error {
		if hasAny(set, "-p") {
			call.host.trace.NoteFolders(path)
			return os.MkdirAll(path, 0o777)
		}
		call.host.trace.Note(observe.Change, path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return nil
		}
		return os.Mkdir(path, 0o777)
	})
}

func rm(_ context.Context, _ *State, call *Call) (int, *Error) {
	return eachOperand(call, "rm", "frR", func(set map[string]string, path string) error {
		call.host.trace.NoteRemoval(path, hasAny(set, "-f"), hasAny(set, "-r", "-R"))
		info, err := os.Lstat(path)
		switch {
		case err != nil && hasAny(set, "-f"):
			return nil
		case err != nil:
			return err
		case info.IsDir() && !hasAny(set, "-r", "-R"):
			return fmt.Errorf("%s is a directory", path)
		}
		return RemoveAll(path)
	})
}

// RemoveAll is os.RemoveAll, also for trees that a test has made read-only.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // the second attempt reports what still stands in the way
		}
		return nil
	})
	return os.RemoveAll(path)
}

func eachOperand(call *Call, name, short string, do func(set map[string]string, path string) error) (int, *Error) {
	set, operands, err := options(call.Args, short)
	if err == nil && len(operands) == 0 {
		err = errors.New("missing operand")
	}
	if err != nil {
		return 0, errorf(Rejected, "%s: %v", name, err)
	}
	status := 0
	for _, operand := range operands {
		err := errors.New("an operand is empty") // and must not be taken for the current folder
		if operand != "" {
			err = do(set, resolve(call.Dir, operand))
		}
		if err != nil {
			status, _ = complain(call, name, err)
		}
	}
	return status, nil
}

func (call *Call) open(name string) (io.ReadCloser, error) {
	if fd, ok := standardStream(name); ok && fd == 0 {
		return io.NopCloser(call.Stdin), nil
	}
	if name == "/dev/null" {
		return os.Open(os.DevNull)
	}
	path := resolve(call.Dir, name)
	call.host.Reading(path)
	return plainfile.Open(path)
}

func cat(ctx context.Context, _ *State, call *Call) (int, *Error) {
	set, names, err := options(call.Args, "v", "--show-nonprinting")
	if err == nil && len(names) == 0 {
		_, err = io.Copy(call.Stdout, call.Stdin)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = catFile(ctx, call, names[i], len(set) > 0)
	}
	if err != nil {
		return complain(call, "cat", err)
	}
	return 0, nil
}

// maxText is the size up to which cat treats a file as text. Larger files are streamed as they are.
const maxText = 8 << 20

func catFile(ctx context.Context, call *Call, name string, visible bool) error {
	file, err := call.open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var chunk bytes.Buffer
	for first := true; ctx.Err() == nil; first = false {
		chunk.Reset()
		n, err := chunk.ReadFrom(io.LimitReader(file, maxText))
		if err != nil || n == 0 {
			return err
		}
		data := chunk.Bytes()
		// lit's cat reads text as Python does, which turns every line end into LF.
		if first && n < maxText && bytes.IndexByte(data, '\r') >= 0 && utf8.Valid(data) {
			data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
		}
		if visible {
			data = caretNotation(data)
		}
		if _, err := call.Stdout.Write(data); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func caretNotation(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for _, c := range data {
		plain := c == '\t' || c == '\n'
		if c >= 0x80 {
			out, c = append(out, "M-"...), c-0x80
		}
		if !plain && (c < ' ' || c == 0x7f) {
			out, c = append(out, '^'), c^0x40
		}
		out = append(out, c)
	}
	return out
}
