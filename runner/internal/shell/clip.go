package shell

import (
	"fmt"
	"sync"
)

// keptBytes is how much is kept from each end of a stream.
const keptBytes = 64 << 10

// A clippedBuffer keeps the start and the end of what is written to it. It is safe for concurrent use.
type clippedBuffer struct {
	mu         sync.Mutex
	head, tail []byte
	total      int64
}

func (b *clippedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(p))
	n := min(len(p), keptBytes-len(b.head))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, lastBytes(p[n:])...)
	if len(b.tail) > 4*keptBytes {
		b.tail = append(b.tail[:0], lastBytes(b.tail)...)
	}
	return len(p), nil
}

func lastBytes(p []byte) []byte { return p[max(0, len(p)-keptBytes):] }

func (b *clippedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.total == 0 {
		return ""
	}
	tail := lastBytes(b.tail)
	if omitted := b.total - int64(len(b.head)+len(tail)); omitted > 0 {
		return fmt.Sprintf("%s\n[%d bytes left out]\n%s", b.head, omitted, tail)
	}
	return string(b.head) + string(tail)
}
