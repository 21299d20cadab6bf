package plainfile

import "os"

// Open is os.Open.
func Open(path string) (*os.File, error) { return os.Open(path) }

func readOrOpen(path string) ([]byte, *os.File, error) {
	file, err := os.Open(path)
	return nil, file, err
}
