package decimal

import (
	"strconv"
	"testing"
)

func TestAppendIsStrconvs(t *testing.T) {
	for n := int64(-20); n < 1100; n++ {
		if got := string(Append([]byte("v"), n)); got != "v"+strconv.FormatInt(n, 10) {
			t.Errorf("%d gives %s", n, got)
		}
	}
}
