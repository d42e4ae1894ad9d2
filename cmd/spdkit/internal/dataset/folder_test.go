package dataset

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/model"
)

func TestFolders(t *testing.T) {
	root := t.TempDir()
	put := func(name string, data []byte) {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	plain := func(m draw.Image, level uint8) []byte {
		draw.Draw(m, m.Bounds(), image.NewUniform(color.Gray{level}), image.Point{}, draw.Src)
		var b bytes.Buffer
		if err := png.Encode(&b, m); err != nil {
			t.Fatal(err)
		}
		return b.Bytes()
	}
	put("c10/a set/10.PNG", plain(image.NewRGBA(image.Rect(0, 0, 9, 5)), 255))
	put("c10/a set/9.png", plain(image.NewGray16(image.Rect(0, 0, 3, 3)), 51))
	put("c10/a set/maps/9.png", nil)
	put("c10/a set/._9.png", nil)
	put("c10/a set/notes.txt", nil)
	put("c9/é/1.png", plain(image.NewPaletted(image.Rect(0, 0, 1, 1), palette.WebSafe), 102))
	put("c9/é/2.pgm", []byte("P2 1 1 5 3"))
	put("cover.png", nil)

	var warnings string
	var done int
	opts := Options{Height: 1, Width: 1, Warn: func(s string) { warnings += s }, Progress: func(n, _ int) { done = n }}
	if got, want := describeLoad(root, opts), "sets 2 of 1: [[0.4 0.6] [0.2 1]] [0 1] [c9 c10]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if done != 4 || !strings.Contains(warnings, "masks: c10/a set/maps") || !strings.Contains(warnings, "notes.txt") {
		t.Errorf("progress %d, warnings %q", done, warnings)
	}
	if d := load(t, filepath.Join(root, "c10"), Options{}); d.Labels != nil || d.Dim != 400 || !slices.Equal(d.Names, []string{"a set"}) {
		t.Errorf("a folder of sets: %+v", d)
	}
	if d := load(t, filepath.Join(root, "c10", "a set"), Options{}); !d.Single || d.sets[0].Shape[0] != 2 {
		t.Errorf("one set: %+v", d)
	}
	if got := describeLoad(root, Options{Fitted: &model.Preprocessing{Scale: 1}}); !strings.Contains(got, "does not know the shape") {
		t.Errorf("a model without a shape: %s", got)
	}
	put("c10/a set/11.jpg", []byte("not a picture"))
	if got := describeLoad(root, Options{}); !strings.Contains(got, "c10/a set/11.jpg cannot be decoded") {
		t.Errorf("a damaged image: %s", got)
	}
}

func TestJPEGIsTurnedUpright(t *testing.T) {
	m := image.NewGray(image.Rect(0, 0, 16, 8))
	draw.Draw(m, image.Rect(0, 0, 8, 8), image.White, image.Point{}, draw.Src)
	var b bytes.Buffer
	if err := jpeg.Encode(&b, m, &jpeg.Options{Quality: 100}); err != nil {
		t.Fatal(err)
	}
	// Orientation 6 asks for a quarter turn clockwise, which takes the left side to the top.
	const exif = "\xff\xe1\x00\x22Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08" +
		"\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00"
	path := written(t, "photo.jpg", b.String()[:2]+"\xff\xe1\x00\x07XMP\x00\x00"+exif+b.String()[2:])
	got := load(t, filepath.Dir(path), Options{Height: 16, Width: 8}).Sets().Set(nil, 0)
	if want := append(slices.Repeat([]float64{1}, 64), make([]float64, 64)...); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestLossyWebPKeepsItsBrightness(t *testing.T) {
	// One pixel of level 240.
	raw, err := base64.StdEncoding.DecodeString("UklGRiYAAABXRUJQVlA4IBoAAAAwAQCdASoBAAEAAAAAJaQAA3AA/v/dJdAAAA==")
	if err != nil {
		t.Fatal(err)
	}
	got := load(t, filepath.Dir(written(t, "a.webp", string(raw))), Options{Height: 1, Width: 1, Scale: 1}).Sets().Set(nil, 0)
	if got[0] != 240 {
		t.Errorf("got %v", got)
	}
}
