package text

import "bytes"

// CommonEnds returns how many bytes a and b share at their start, and how many of the rest at their end.
func CommonEnds(a, b []byte) (head, tail int) {
	head = commonPrefix(a, b)
	return head, commonSuffix(a[head:], b[head:])
}

const compareBlock = 4096

func commonPrefix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+compareBlock <= limit && bytes.Equal(a[n:n+compareBlock], b[n:n+compareBlock]) {
		n += compareBlock
	}
	for n < limit && a[n] == b[n] {
		n++
	}
	return n
}

func commonSuffix(a, b []byte) int {
	n, limit := 0, min(len(a), len(b))
	for n+compareBlock <= limit && bytes.Equal(a[len(a)-n-compareBlock:len(a)-n], b[len(b)-n-compareBlock:len(b)-n]) {
		n += compareBlock
	}
	for n < limit && a[len(a)-n-1] == b[len(b)-n-1] {
		n++
	}
	return n
}
