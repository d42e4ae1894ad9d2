package scratch

import "syscall"

const hasHugePages = true

// adviseHuge asks for huge pages under a range of zeros that starts and ends on
// their boundaries. Dropping its small pages first, if it has any, leaves it zero.
// It is only advice, so a refusal is ignored.
func adviseHuge(zeros []byte) {
	if syscall.Madvise(zeros, syscall.MADV_HUGEPAGE) == nil {
		_ = syscall.Madvise(zeros, syscall.MADV_DONTNEED)
	}
}
