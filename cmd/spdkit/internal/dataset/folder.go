package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/pixels"
)

// Depths at which the folders that hold images can lie.
const (
	depthOneSet  = 0 // image
	depthSets    = 1 // set/image
	depthClasses = 2 // class/set/image
	depthTooDeep = 3
)

const defaultSide = 20

// album is a folder with the names of the images directly in it.
type album struct {
	dir    string // Relative to the root, with slashes.
	images []string
}

// tree is what a walk found.
type tree struct {
	albums [depthTooDeep + 1][]album
	images [depthTooDeep + 1]int
	masks  []string // Folders named maps beside images.
	bare   [depthTooDeep + 1][]string
	others []string // Files that are not images.
}

func (l *loader) readFolder() (*Data, error) {
	switch {
	case l.Kind != "" && l.Kind != Sets:
		return nil, fmt.Errorf("is a folder, which can only be image sets; drop --kind %s", l.Kind)
	case l.checkFitted(Sets) != nil:
		return nil, l.checkFitted(Sets)
	case l.Height == 0 && l.Fitted != nil:
		return nil, errors.New("holds image files, but the model does not know the shape of its images; fit it on image sets with --size")
	case l.Height == 0:
		l.Height, l.Width = defaultSide, defaultSide
	}
	var t tree
	if err := l.walk(&t, ".", 0); err != nil {
		return nil, err
	}
	// The level with most images is the data; a stray picture elsewhere is not.
	depth := slices.Index(t.images[:], slices.Max(t.images[:]))
	switch {
	case t.images[depth] == 0:
		return nil, fmt.Errorf("holds no images as class/set/image; the types read are %s", strings.Join(imageExtensions, " "))
	case depth == depthTooDeep:
		return nil, fmt.Errorf("has its images too deep, as in %s; name the folder that holds class/set/image", t.albums[depth][0].dir)
	}
	l.reportIgnored(&t, depth)
	d, err := l.decode(t.albums[depth], t.images[depth])
	if err != nil {
		return nil, err
	}
	for _, a := range t.albums[depth] {
		d.Names = append(d.Names, a.dir)
		if depth == depthClasses {
			l.labels = append(l.labels, path.Dir(a.dir))
		}
	}
	if depth == depthSets && l.Kind == "" && !l.labelled && !l.NeedLabels {
		l.warn("reading each of its folders as one set, with no class; if they are classes, lay them out as class/set/image, and if not, --kind sets says so")
	} else if depth == depthSets && l.NeedLabels && !l.labelled {
		return nil, errors.New("has no labels: it is laid out as folder/image, so each folder is one set; if the folders are classes, lay them out as class/set/image, and if not, give --labels FILE")
	}
	if depth == depthOneSet {
		d.Single, d.Names[0] = true, filepath.Base(l.path)
	}
	return d, nil
}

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

// walk visits dir in natural order. It follows links; the depth bounds loops.
func (l *loader) walk(t *tree, dir string, depth int) error {
	if err := l.ctx.Err(); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(l.path, dir))
	if err != nil {
		return err
	}
	sortNatural(entries, fs.DirEntry.Name)
	var images, folders []string
	for _, entry := range entries {
		name, isDir := entry.Name(), entry.IsDir()
		if entry.Type()&fs.ModeSymlink != 0 {
			target, err := os.Stat(filepath.Join(l.path, dir, name))
			isDir = err == nil && target.IsDir()
		}
		switch {
		case strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "Thumbs.db" || name == "desktop.ini":
		case isDir:
			folders = append(folders, name)
		case isImage(name):
			images = append(images, name)
		case depth > 0:
			t.others = append(t.others, path.Join(dir, name))
		}
	}
	if len(images) > 0 {
		t.albums[depth] = append(t.albums[depth], album{dir, images})
		t.images[depth] += len(images)
	} else {
		t.bare[depth] = append(t.bare[depth], dir)
	}
	for _, name := range folders {
		if len(images) > 0 && strings.EqualFold(name, "maps") {
			t.masks = append(t.masks, path.Join(dir, name))
		} else if depth < depthTooDeep {
			if err := l.walk(t, path.Join(dir, name), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) reportIgnored(t *tree, depth int) {
	misplaced := slices.Concat(slices.Concat(t.albums[:depth]...), slices.Concat(t.albums[depth+1:]...))
	report := func(what string, names []string) {
		if len(names) > 0 {
			l.warn("ignoring %s: %s", what, some(names))
		}
	}
	report("folders of masks", t.masks)
	report("images at another depth than the sets, in", mapped(misplaced, func(a album) string { return a.dir }))
	report("folders without images", t.bare[depth])
	report("files that are not images", t.others)
}

// decode reads the albums as sets. Each worker holds one full-size image.
func (l *loader) decode(albums []album, total int) (*Data, error) {
	if err := l.checkPixels(total); err != nil {
		return nil, err
	}
	d := newSets(len(albums), []int{l.Height, l.Width})
	workers, running := errgroup.WithContext(l.ctx)
	workers.SetLimit(l.Workers)
	var mu sync.Mutex
	started, done := 0, 0
	failures, deep := make([]error, total), make([][]float64, total) // deep holds the levels of the 16-bit images.
	for i, a := range albums {
		d.sets[i] = &array.Array{Shape: []int{len(a.images), d.Dim}, Byte: make([]uint8, len(a.images)*d.Dim)}
		for j := 0; j < len(a.images) && running.Err() == nil; j++ {
			order, name := started, path.Join(a.dir, a.images[j])
			started++
			workers.Go(func() error {
				switch m, err := readImage(l.ctx, filepath.Join(l.path, name)); {
				case err != nil:
					failures[order] = fmt.Errorf("image %s %w", name, err)
				case pixels.Deep(m):
					deep[order] = pixels.ResizeDeep(m, l.Height, l.Width)
				default:
					pixels.Resize(pixels.Grey(d.sets[i].Byte[j*d.Dim:][:d.Dim], l.Width), m)
				}
				mu.Lock()
				defer mu.Unlock()
				if done++; l.Progress != nil {
					l.Progress(done, total)
				}
				return failures[order]
			})
		}
	}
	if workers.Wait() != nil {
		return nil, cmp.Or(failures...) // That of the earliest file, so that it is the same on every run.
	}
	if !slices.ContainsFunc(deep, func(levels []float64) bool { return levels != nil }) {
		return d, nil
	}
	d.deepen()
	for _, set := range d.sets {
		for levels := range slices.Chunk(set.Float, d.Dim) {
			copy(levels, deep[0])
			deep = deep[1:]
		}
	}
	return d, nil
}
