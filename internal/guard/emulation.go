package guard

import (
	"fmt"
	"os"
	"strings"
)

// expected is the back ends that the CPU should be found to have, with commas between them. A run
// for the sake of one back end, often on an emulated CPU, sets it. Otherwise it is empty.
func expected() string { return os.Getenv("SPDKIT_TEST_BACKENDS") }

// Backends returns those of the back ends, best first, that are worth testing. An emulator is
// slow, and adds nothing to the native run but the best one. It panics if they are not those
// expected, so that such a run cannot pass on another back end.
func Backends(all []string) []string {
	switch expected() {
	case "":
		return all
	case strings.Join(all, ","):
		return all[:1]
	}
	panic(fmt.Sprintf("the back ends are %v, but SPDKIT_TEST_BACKENDS is %s", all, expected()))
}

// slack is the number of readable elements to leave after an operand. QEMU 7.2
// faults on the masked-off elements of an AVX2 load, which no real CPU does.
func slack() int {
	if strings.HasPrefix(expected(), "avx2") {
		return 3
	}
	return 0
}
