// Package plainfile reads files with few system calls. os.Open spends five on offering each file to the
// network poller, which is a tenth of the cost of a small test.
package plainfile

import (
	"bytes"
	"errors"
)

// Read is os.ReadFile.
func Read(path string) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = data.ReadFrom(file)
	return data.Bytes(), errors.Join(err, file.Close())
}
