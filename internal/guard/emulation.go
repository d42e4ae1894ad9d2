package guard

import (
	"os"
	"runtime"
)

// Emulated reports whether the tests run on an emulated CPU. Such a run sets
// SPDKIT_TEST_BACKENDS to the back ends that the CPU should be found to have.
func Emulated() bool { return os.Getenv("SPDKIT_TEST_BACKENDS") != "" }

// Backends returns those of the back ends, best first, that are worth testing. An
// emulator is slow, and adds nothing to the native run but the best one.
func Backends(all []string) []string {
	if Emulated() {
		return all[:1]
	}
	return all
}

// slack is the number of readable elements to leave after an operand. QEMU 7.2
// faults on the masked-off elements of an AVX2 load, which no real CPU does.
func slack() int {
	if Emulated() && runtime.GOARCH == "amd64" {
		return 3
	}
	return 0
}
