// Package shareddata finds the third-party data that some tests read. The data
// is not ours to distribute, so it lives beside the repository, in ../shared.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of rel, a slash-separated name under ../shared such as
// "data/eth80/eth80.npz". It skips the test when that file or folder is absent.
func Path(t testing.TB, rel string) string {
	t.Helper()
	root, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for !exists(filepath.Join(root, "go.mod")) {
		parent := filepath.Dir(root)
		if parent == root {
			t.Skipf("../shared/%s cannot be located: the test is running outside the repository", rel)
		}
		root = parent
	}
	path := filepath.Join(root, "..", "shared", filepath.FromSlash(rel))
	if !exists(path) {
		t.Skipf("../shared/%s is absent", rel)
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
