// Package atomicfile replaces files so that nobody sees half of one.
package atomicfile

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write replaces the file at path with what fill writes. If fill fails or ctx
// is cancelled, the old file stays whole and no temporary file remains. An
// existing file keeps its permissions, and a symbolic link is written through.
//
// The writer is buffered. Write does not wait for the disk, so it promises
// nothing about a loss of power.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	if err := replace(ctx, path, fill); err != nil {
		return writeError(path, err)
	}
	return nil
}

// Check reports early what would stop Write from starting: a folder that is
// missing or closed to writing, or a path that is not an ordinary file.
func Check(path string) error {
	temp, _, err := create(path)
	if err != nil {
		return writeError(path, err)
	}
	return errors.Join(temp.Close(), os.Remove(temp.Name()))
}

// writeError leaves out the temporary name, which means nothing to the user.
func writeError(path string, err error) error {
	switch e := err.(type) {
	case *fs.PathError:
		err = e.Err
	case *os.LinkError:
		err = e.Err
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// create opens a temporary file beside the file that path resolves to.
func create(path string) (temp *os.File, target string, err error) {
	if target, err = filepath.EvalSymlinks(path); err != nil {
		target = path
	}
	if old, err := os.Stat(target); err == nil && !old.Mode().IsRegular() {
		return nil, "", errors.New("it is a folder or a device; name a file")
	}
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	dir := filepath.Dir(target)
	temp, err = os.OpenFile(filepath.Join(dir, "."+rand.Text()+".tmp"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s does not exist; create it first", dir)
	}
	return temp, target, err
}

func replace(ctx context.Context, path string, fill func(io.Writer) error) error {
	temp, target, err := create(path)
	if err != nil {
		return err
	}
	// Both are harmless failures after a successful rename.
	defer os.Remove(temp.Name())
	defer temp.Close()
	if old, err := os.Stat(target); err == nil {
		// Some file systems have no permissions to set.
		_ = temp.Chmod(old.Mode().Perm())
	}
	w := bufio.NewWriterSize(cancellable{ctx, temp}, 1<<16)
	if err := fill(w); err != nil {
		return err
	}
	if err := w.Flush(); err != nil {
		return err
	}
	// Windows cannot rename an open file.
	if err := temp.Close(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}

// cancellable notices cancellation even in the middle of one large write.
type cancellable struct {
	ctx context.Context
	w   io.Writer
}

func (c cancellable) Write(p []byte) (written int, err error) {
	for part := range slices.Chunk(p, 1<<23) {
		if err := c.ctx.Err(); err != nil {
			return written, err
		}
		n, err := c.w.Write(part)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
