package dataset

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // Each of these registers a decoder.
	_ "image/jpeg"
	_ "image/png"
	"slices"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/spdkit/spdkit/internal/format/array"
	_ "github.com/spdkit/spdkit/internal/format/pnm"
	"github.com/spdkit/spdkit/internal/format/tags"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/internal/pixels"
)

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".webp", ".gif"}

func isImage(name string) bool { return slices.Contains(imageExtensions, extension(name)) }

// readImage decodes the file at path, upright.
func readImage(ctx context.Context, path string) (image.Image, error) {
	in, err := openInput(ctx, path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	config, format, err := image.DecodeConfig(in.stream())
	if err != nil {
		return nil, fmt.Errorf("cannot be decoded: %w", err)
	}
	if config.Width < 1 || config.Height < 1 || config.Width > array.MaxPixels/config.Height {
		return nil, fmt.Errorf("is %d×%d, and an image must have from 1 to %d pixels", config.Height, config.Width, array.MaxPixels)
	}
	if err := memory.Check("decoding it", float64(in.size/8)+float64(config.Width*config.Height)); err != nil {
		return nil, fmt.Errorf("is too large: %w", err)
	}
	file := make([]byte, in.size)
	if _, err := in.ReadAt(file, 0); err != nil {
		return nil, err
	}
	directory := tags.Read(file, format)
	tag := directory.Values
	fax := tag[tags.Compression] == 3 || tag[tags.Compression] == 4
	switch {
	case directory.More:
		return nil, errors.New("holds several images, as pages or frames; save each in a file of its own")
	case tag[tags.Planar] == 2 && tag[tags.SamplesPerDot] > 1:
		return nil, errors.New("is a TIFF with separate colour planes, which cannot be read; save it as PNG")
	case tag[tags.FillOrder] == 2 && !fax:
		return nil, errors.New("is a TIFF with a reversed fill order, which cannot be read; save it as PNG")
	}
	decoded, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("cannot be decoded: %w", err)
	}
	// The decoder takes every fax for one in which 0 is white.
	if grey, ok := decoded.(*image.Gray); ok && fax && tag[tags.Photometric] == 1 {
		for i := range grey.Pix {
			grey.Pix[i] = ^grey.Pix[i]
		}
	}
	if format == "webp" {
		widenLuma(decoded)
	}
	return pixels.Upright(decoded, tag[tags.Orientation]), nil
}

// widenLuma stretches the luma of a lossy WebP image, which the decoder leaves
// from 16 to 235, to the 0 to 255 that package image expects.
func widenLuma(m image.Image) {
	var luma []uint8
	switch m := m.(type) {
	case *image.YCbCr:
		luma = m.Y
	case *image.NYCbCrA:
		luma = m.Y
	}
	for i, y := range luma {
		luma[i] = uint8((min(max(int(y)-16, 0), 219)*255 + 219/2) / 219)
	}
}
