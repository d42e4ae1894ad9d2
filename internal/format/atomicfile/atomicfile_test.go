package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWrite(t *testing.T) {
	for _, outcome := range []error{nil, io.ErrShortWrite, context.Canceled} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), Check(path)); err != nil {
			t.Fatal(err)
		}
		before, _ := os.Stat(path)
		ctx, cancel := context.WithCancel(t.Context())
		err := Write(ctx, path, func(w io.Writer) error {
			io.WriteString(w, "new")
			if outcome == context.Canceled {
				cancel()
				return nil
			}
			return outcome
		})
		cancel()
		got, _ := os.ReadFile(path)
		after, _ := os.Stat(path)
		left, _ := os.ReadDir(dir)
		want := map[bool]string{true: "new", false: "old"}[outcome == nil]
		if !errors.Is(err, outcome) || string(got) != want || len(left) != 1 || before.Mode() != after.Mode() {
			t.Errorf("%v: got %v, %q, %d files, mode %v", outcome, err, got, len(left), after.Mode())
		}
	}
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	for path, want := range map[string]string{dir: "is a folder", filepath.Join(dir, "no", "out"): "does not exist"} {
		if err := Check(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestReadOnlyFilesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(path string) error {
		return Write(t.Context(), path, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return err
		})
	}
	if err := errors.Join(os.WriteFile("locked", []byte("old"), 0o400), os.Mkdir("sub", 0o700)); err != nil {
		t.Fatal(err)
	}
	if os.Symlink("locked", "link") != nil || os.Symlink("../absent", "sub/dangling") != nil || os.Symlink("loop", "loop") != nil {
		t.Skip("needs symbolic links")
	}
	for _, path := range []string{"locked", "link"} {
		err := write(path)
		if got, _ := os.ReadFile("locked"); err == nil || !strings.Contains(err.Error(), "read-only") || string(got) != "old" {
			t.Errorf("%s: got %v, and the file holds %q", path, err, got)
		}
	}
	err := write("sub/dangling")
	got, _ := os.ReadFile("absent")
	if _, notLink := os.Readlink("sub/dangling"); err != nil || notLink != nil || string(got) != "new" {
		t.Errorf("through a link: %v, %v, %q", err, notLink, got)
	}
	if write("loop") == nil {
		t.Error("a loop of links was replaced")
	}
}
