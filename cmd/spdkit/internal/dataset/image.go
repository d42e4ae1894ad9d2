package dataset

import (
	"context"
	"fmt"
	"image"
	_ "image/gif" // Each of these registers a decoder.
	_ "image/jpeg"
	_ "image/png"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/tiff"
	_ "golang.org/x/image/webp"

	"github.com/spdkit/spdkit/internal/format/array"
	_ "github.com/spdkit/spdkit/internal/format/pnm"
	"github.com/spdkit/spdkit/internal/pixels"
)

var imageExtensions = []string{".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".pnm", ".bmp", ".tif", ".tiff", ".webp", ".gif"}

func isImage(name string) bool { return slices.Contains(imageExtensions, extension(name)) }

// readImage decodes the file at path into dst, upright, grey and resized.
func readImage(ctx context.Context, dst *image.Gray, path string) error {
	in, err := openInput(ctx, path)
	if err != nil {
		return err
	}
	defer in.Close()
	config, format, err := image.DecodeConfig(in.stream())
	if err != nil {
		return fmt.Errorf("cannot be decoded: %w", err)
	}
	if config.Width < 1 || config.Height < 1 || config.Width > array.MaxPixels/config.Height {
		return fmt.Errorf("is %d×%d, and an image must have from 1 to %d pixels", config.Height, config.Width, array.MaxPixels)
	}
	decoded, err := imaging.Decode(in.stream(), imaging.AutoOrientation(true))
	if err != nil {
		return fmt.Errorf("cannot be decoded: %w", err)
	}
	if format == "webp" {
		widenLuma(decoded)
	}
	pixels.Resize(dst, decoded)
	return nil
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
