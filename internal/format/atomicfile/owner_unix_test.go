//go:build unix

package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAReplacedFileKeepsItsOwner(t *testing.T) {
	const owner, group = 1234, 5678
	path := filepath.Join(t.TempDir(), "out")
	if err := errors.Join(os.WriteFile(path, []byte("old"), 0o640), os.Chown(path, owner, group)); err != nil {
		t.Skipf("only root can give a file away: %v", err)
	}
	if err := Write(t.Context(), path, func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if stat := info.Sys().(*syscall.Stat_t); stat.Uid != owner || stat.Gid != group || info.Size() != 0 {
		t.Errorf("owner %d, group %d, %d bytes", stat.Uid, stat.Gid, info.Size())
	}
}
