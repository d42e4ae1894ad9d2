package dataset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/table"
)

// input is an open file whose reads stop when a context is cancelled.
type input struct {
	ctx context.Context
	*os.File
	size int64
}

func openInput(ctx context.Context, path string) (*input, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("is not an ordinary file")
	case info.Size() == 0:
		return nil, errors.New("is empty")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &input{ctx, file, info.Size()}, nil
}

func (in *input) ReadAt(p []byte, offset int64) (read int, err error) {
	for part := range slices.Chunk(p, 1<<23) {
		if err := in.ctx.Err(); err != nil {
			return read, err
		}
		n, err := in.File.ReadAt(part, offset+int64(read))
		if read += n; err != nil {
			return read, err
		}
	}
	return read, nil
}

// stream returns a new reader of the whole file.
func (in *input) stream() io.Reader { return io.NewSectionReader(in, 0, in.size) }

// table is table.Open for the file.
func (in *input) table(whole bool) (*table.Table, error) {
	if in.size > array.MaxTextBytes {
		return nil, fmt.Errorf("is larger than the limit of %d MiB for text; save it as .npy", array.MaxTextBytes>>20)
	}
	return table.Open(in.stream, whole)
}
