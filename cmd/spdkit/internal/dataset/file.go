package dataset

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/internal/format/table"
	"github.com/spdkit/spdkit/internal/memory"
)

// input is an open file whose reads stop when a context is cancelled.
type input struct {
	ctx  context.Context
	file *os.File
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
		n, err := in.file.ReadAt(part, offset+int64(read))
		if read += n; err != nil {
			return read, err
		}
	}
	return read, nil
}

func (in *input) Close() error { return in.file.Close() }

// stream returns a new reader of the whole file.
func (in *input) stream() io.Reader { return io.NewSectionReader(in, 0, in.size) }

func readNPY(ctx context.Context, path string) (*array.Array, error) {
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	return npy.Read(in.stream(), in.size)
}

// readRows reads all of a small table.
func readRows(ctx context.Context, path string) (*table.Table, error) {
	in, err := openText(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	if err := memory.Check("reading it", float64(in.size)); err != nil {
		return nil, err
	}
	return table.Read(in.stream)
}

func openText(ctx context.Context, path string) (*input, error) {
	in, err := openInput(ctx, path)
	if err == nil && in.size > array.MaxTextBytes {
		in.Close()
		return nil, table.ErrTooLarge
	}
	return in, err
}
