package checks

// A Finding is a remark on a place in a check file.
type Finding struct {
	Line, Column int // from 1; the column counts bytes
	Message      string
}
