package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spdkit/spdkit/internal/format/array"
)

// loader carries the state of one call of Load.
type loader struct {
	Options
	ctx  context.Context
	path string
	warn warnFunc

	notFinite error // The first such value. Only a batch of matrices may hold one.
	floatSize int   // The least of the arrays read; see array.Array.

	isLabel     func(name string) bool // Knows the heading of what a labels file is read for.
	labels      []string               // Found with the data, one for each item.
	groups      []string               // Likewise.
	lists       []array.Info           // Variables beside the data that could be its labels.
	labelSource string                 // The array or column that they are in.
	labelled    bool                   // Labels come with the data or from --labels.
	grouped     bool                   // An array beside the data gathered its rows into sets.
	notBytes    bool                   // Some value outside the sample of a large file is not a whole number from 0 to 255.
	ids         []*column              // Those of a table that name its items.
	lines       []int32                // Of the rows, if the file is a table.
	reading     []string
	matlab      bool // Arrays have their axes reversed, and flat images run down the columns.
}

// Load reads the file or folder at path. If ctx is cancelled, the error matches
// ctx.Err().
func Load(ctx context.Context, path string, opts Options) (*Data, error) {
	if err := opts.settle(); err != nil {
		return nil, err
	}
	l := &loader{Options: opts, ctx: ctx, path: path, warn: opts.warner(path), labelled: opts.Labels != "", isLabel: isLabelName}
	d, err := l.read()
	if err == nil {
		err = l.checkFitted(d.Kind)
	}
	if err == nil {
		err = l.preprocess(d)
	}
	if err == nil && d.file != nil {
		d.N, d.Values = d.file.items, nil
	}
	if err != nil {
		err = inFile(path, err)
	} else if err = l.label(d); err == nil && l.WantGroups {
		err = l.group(d)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if d.Preprocessing.Scale != 1 {
		l.say("divided by %g", d.Preprocessing.Scale)
	}
	d.Reading = l.reading
	return d, nil
}

// say records something about how the data was read.
func (l *loader) say(format string, args ...any) {
	l.reading = append(l.reading, fmt.Sprintf(format, args...))
}

func (l *loader) read() (*Data, error) {
	info, err := os.Stat(l.path)
	if err != nil {
		return nil, err
	}
	ext := extension(l.path)
	read := map[string]func(*input) (*Data, error){
		".npy": l.readArray, ".npz": l.readVariables, ".mat": l.readVariables,
		".csv": l.readTable, ".tsv": l.readTable, ".txt": l.readTable,
	}[ext]
	switch {
	case l.Var != "" && (info.IsDir() || !HoldsSeveral(l.path)):
		return nil, errors.New("has no named arrays; drop --var")
	case l.LabelVar != "" && l.Labels == "" && (info.IsDir() || ext == ".npy"):
		return nil, errors.New("has no named arrays; replace --label-var with --labels FILE")
	case info.IsDir():
		return l.readFolder()
	case ext == ".nii" || strings.HasSuffix(strings.ToLower(l.path), ".nii.gz"):
		return nil, errors.New(`is a NIfTI file, which cannot be read; convert it with numpy.save("volume.npy", nibabel.load(file).get_fdata()), and for tensors in NIfTI's order add --triangle lower`)
	case isImage(l.path):
		return nil, errors.New("is one image; name the folder that holds its set")
	case read == nil:
		return nil, errors.New("is not a kind of file that can be read; use .npy, .npz, .mat, .csv, .tsv, .txt or a folder of images")
	}
	in, err := openInput(l.ctx, l.path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return read(in)
}

// checkFitted refuses data of another kind than the model takes.
func (l *loader) checkFitted(kind Kind) error {
	if l.Fitted == nil || l.Prefer == "" || l.Prefer == kind {
		return nil
	}
	plural := map[Kind]string{SPD: "matrices", Sets: "sets", Vectors: "vectors"}
	advice := fmt.Sprintf("if that is what it holds, add --kind %s", l.Prefer)
	switch {
	case kind == Sets && l.Prefer == SPD:
		advice = "turn sets into matrices with spdkit embed"
	case kind == Sets:
		advice = "use a model that was fitted on sets"
	}
	return fmt.Errorf("reads as %s, but the model takes %s; %s", plural[kind], plural[l.Prefer], advice)
}

// label gives d its labels, from --labels or else from the data's own file.
func (l *loader) label(d *Data) error {
	if l.SkipLabels {
		return nil
	}
	source, labels, lines := l.path, l.labels, l.lines
	if l.Labels != "" {
		source = l.Labels
		var err error
		if labels, lines, err = l.readLabels(d); err != nil {
			return inFile(source, err)
		}
	}
	switch {
	case labels == nil && !l.NeedLabels:
		return nil
	case labels == nil && l.lists != nil:
		return fmt.Errorf("%s: has no labels named y; choose with --label-var from %s, or give --labels FILE", source, describe(l.lists))
	case labels == nil:
		return fmt.Errorf("%s: has no labels; give --labels FILE or --label-var NAME, or arrange images as class/set/image", source)
	}
	if err := l.setLabels(d, labels, lines, l.warner(source)); err != nil {
		if !l.SpareLabels || l.Labels != "" || l.LabelVar != "" {
			return inFile(source, err)
		}
		l.warn("going on without labels: %v", err)
		d.Labels, d.Classes = nil, nil
		return nil
	}
	l.say("%d classes from %s", len(d.Classes), cmp.Or(l.Labels, l.labelSource, "the folders"))
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// inFile puts the path before err, once. It returns nil for nil.
func inFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if e, ok := err.(*fs.PathError); ok && e.Path == path {
		err = e.Err
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w; check the path", path, fs.ErrNotExist)
		}
	}
	return fmt.Errorf("%s: %w", path, err)
}

// some lists the first few names, to keep a message to a line or two.
func some(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
