// Package atomicfile replaces files so that nobody sees half of one.
package atomicfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// Write replaces the file at path with what fill writes. If fill fails or ctx
// is cancelled, the old file stays whole and no temporary file remains. An
// existing file keeps its permissions, and its owner and group as far as the user may set
// them. A read-only one is refused, and a symbolic link is written through. The writer
// is buffered. An error of fill's own is returned as it is.
//
// The new content is on the disk before it takes the name, so after a loss of power
// the file is whole: the old one or, once Write has returned, the new one.
func Write(ctx context.Context, path string, fill func(io.Writer) error) error {
	return WriteFile(ctx, path, func(f *os.File) error {
		file := &writer{ctx: ctx, file: f}
		file.syncing.SetLimit(1)
		defer file.syncing.Wait()
		w := bufio.NewWriterSize(file, 1<<16)
		if err := fill(w); err != nil {
			return err
		}
		return cmp.Or(w.Flush(), file.syncing.Wait())
	})
}

// WriteFile is Write for a fill that needs the temporary file itself, to write out of order.
func WriteFile(ctx context.Context, path string, fill func(*os.File) error) error {
	temp, target, err := create(path)
	if err != nil {
		return writeError(path, err)
	}
	// Both are harmless failures after a successful rename.
	defer os.Remove(temp.Name())
	defer temp.Close()
	if old, err := os.Stat(target); err == nil {
		// Some file systems have no owners or permissions to set.
		keepOwner(temp, old)
		_ = temp.Chmod(old.Mode().Perm())
	}
	err = fill(temp)
	if _, ofFile := err.(*fs.PathError); err != nil && !ofFile {
		return err
	}
	if err == nil {
		err = replace(ctx, temp, target)
	}
	if err != nil {
		return writeError(path, err)
	}
	return nil
}

// Check reports early what would stop Write from starting: a folder that is
// missing or closed to writing, or a file that is read-only or not ordinary.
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

// Target returns the file that Write replaces for path: it follows a link in the last
// element, even to a file that does not exist yet. The result is not cleaned, since
// ".." after a linked folder is not its lexical parent.
func Target(path string) string {
	const mostLinks = 40
	for range mostLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = folder + target
		}
		path = target
	}
	return path
}

// writable asks the system, because a rename needs no right to the file that it replaces.
func writable(path string) bool {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err == nil {
		f.Close()
	}
	return !errors.Is(err, fs.ErrPermission)
}

// create opens a temporary file beside the file that path resolves to.
func create(path string) (temp *os.File, target string, err error) {
	target = Target(path)
	switch old, err := os.Stat(target); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, "", err
	case !old.Mode().IsRegular():
		return nil, "", errors.New("it is a folder or a device; name a file")
	case old.Mode().Perm()&0o222 == 0 || !writable(target):
		return nil, "", errors.New("it is read-only; make it writable, or name another file")
	}
	// Unlike os.CreateTemp, this leaves the permissions to the umask.
	dir, _ := filepath.Split(target)
	temp, err = os.OpenFile(dir+"."+rand.Text()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the folder %s does not exist; create it first", filepath.Dir(target))
	}
	return temp, target, err
}

// replace gives temp the name of target.
func replace(ctx context.Context, temp *os.File, target string) error {
	if err := temp.Sync(); err != nil {
		return err
	}
	// Windows cannot rename an open file.
	if err := temp.Close(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), target); err != nil {
		return err
	}
	// The new name is in the folder, which not every system can sync.
	dir, _ := filepath.Split(target)
	if folder, err := os.Open(dir + "."); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}

// writer notices cancellation even in the middle of one large write. It sends the file to the
// disk as it grows, so that the last sync has little to wait for.
type writer struct {
	ctx      context.Context
	file     *os.File
	unsynced int
	syncing  errgroup.Group
}

func (w *writer) Write(p []byte) (written int, err error) {
	const run = 1 << 22
	for part := range slices.Chunk(p, run) {
		if err := w.ctx.Err(); err != nil {
			return written, err
		}
		n, err := w.file.Write(part)
		if written += n; err != nil {
			return written, err
		}
		if w.unsynced = min(w.unsynced+n, run); w.unsynced == run && w.syncing.TryGo(w.file.Sync) {
			w.unsynced = 0
		}
	}
	return written, nil
}
