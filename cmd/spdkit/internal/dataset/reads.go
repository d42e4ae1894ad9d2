package dataset

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Reads lists the files that Load would read for path: the images of a folder, or
// else path itself.
func Reads(ctx context.Context, path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil
	}
	var t tree
	if err := (&loader{ctx: ctx, path: path}).walk(&t, ".", 0); err != nil {
		return nil, inFile(path, err)
	}
	var files []string
	for _, a := range t.albums[slices.Index(t.images[:], slices.Max(t.images[:]))] {
		for _, name := range a.images {
			files = append(files, filepath.Join(path, a.dir, name))
		}
	}
	return files, nil
}
