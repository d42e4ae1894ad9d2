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
