// Package plainfile reads files with few system calls. os.Open spends five on offering each file to the
// network poller, which is a tenth of the cost of a small test.
package plainfile

// Read is os.ReadFile.
func Read(path string) ([]byte, error) { return Files{}.Read(path) }
