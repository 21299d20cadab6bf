package state

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/litrun/litrun/internal/plainfile"
)

// MaxAge is how long something that can be made again is kept without being used.
const MaxAge = 30 * 24 * time.Hour

// Store writes a value with the name of its format and a checksum.
func Store[T any](path, format string, value *T) error {
	data := bytes.NewBufferString(format)
	if err := gob.NewEncoder(data).Encode(value); err != nil {
		return err
	}
	return WriteBytes(path, binary.BigEndian.AppendUint32(data.Bytes(), crc32.ChecksumIEEE(data.Bytes())))
}

// Load reads what Store has written. It reports false if the file is missing, damaged or of another format.
func Load[T any](path, format string) (value T, ok bool) {
	data, _ := plainfile.Read(path)
	end := len(data) - crc32.Size
	if end < len(format) || !bytes.HasPrefix(data, []byte(format)) ||
		binary.BigEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return value, false
	}
	if gob.NewDecoder(bytes.NewReader(data[len(format):end])).Decode(&value) != nil {
		return *new(T), false
	}
	return value, true
}

// Trim removes the files in dir that are older than MaxAge, and then the oldest until the rest fit in maxBytes.
func Trim(dir string, maxBytes int64) error {
	entries, err := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != lockName {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		maxBytes -= file.Size()
		if maxBytes < 0 || time.Since(file.ModTime()) > MaxAge {
			err = errors.Join(err, os.RemoveAll(filepath.Join(dir, file.Name())))
		}
	}
	return err
}
