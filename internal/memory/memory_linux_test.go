package memory

import (
	"errors"
	"math"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// refusal returns the error of the panic of f, or nil.
func refusal(f func()) (err *Error) {
	defer func() { err, _ = recover().(*Error) }()
	f()
	return nil
}

func TestMakeChecksTheProduct(t *testing.T) {
	if got := Make[int32]("a table", 300, 50); len(got) != 15000 {
		t.Errorf("got %d values", len(got))
	}
	// The product overflows an int.
	if err := refusal(func() { Make[int32]("a table", 1<<30, 1<<30, 1<<30) }); err == nil || err.Need != 4*math.Pow(2, 90) {
		t.Errorf("got %v", err)
	}
}

func TestMemoryOutsideGoCounts(t *testing.T) {
	const size = 256 << 20
	before := limits(usage{})["this machine"]
	held, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_POPULATE)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(held)
	if taken := before - limits(usage{})["this machine"]; !(math.Abs(taken-size) < size/4) {
		t.Errorf("%d bytes took %v of the room", size, taken)
	}
}

func TestSmallRequestsAreRefusedWhenTheRoomIsGone(t *testing.T) {
	var usual unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_AS, &usual); err != nil {
		t.Fatal(err)
	}
	ask := func() (err error) {
		for i := 0; i < 100 && err == nil; i++ {
			err = Check("a part", askEvery/50)
		}
		return err
	}
	if err := ask(); err != nil {
		t.Fatal(err)
	}
	// This leaves the runtime most of its margin, and no more.
	mapped := firstNumber("/proc/self/statm", 0) * float64(os.Getpagesize())
	tight := unix.Rlimit{Cur: uint64(mapped) + margin - 16<<20, Max: usual.Max}
	var set unix.Rlimit
	if errors.Join(unix.Setrlimit(unix.RLIMIT_AS, &tight), unix.Getrlimit(unix.RLIMIT_AS, &set)) != nil || set != tight {
		t.Skip("the limit cannot be set here, as under an emulator")
	}
	defer unix.Setrlimit(unix.RLIMIT_AS, &usual)
	if err, ok := errors.AsType[*Error](ask()); !ok || err.Limit != "the address-space limit" {
		t.Errorf("got %v", err)
	}
}
