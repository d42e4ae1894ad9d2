// Package pnm decodes PGM and PPM images, plain or raw, of up to 16 bits.
// Importing it registers them with package image.
package pnm

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"
	"regexp"

	"github.com/spdkit/spdkit/internal/format/array"
)

func init() {
	for _, magic := range []string{"P2", "P3", "P5", "P6"} {
		image.RegisterFormat("pnm", magic, Decode, DecodeConfig)
	}
}

var anotherImage = regexp.MustCompile(`^P[1-7]\s`)

var errDamaged = errors.New("the PGM or PPM data is cut short or damaged")

type header struct {
	width, height, maxValue, channels int
	plain                             bool
	end                               byte // The one space that ends the header.
}

func readHeader(r *bufio.Reader) (h header, err error) {
	var magic [2]byte
	if _, err := io.ReadFull(r, magic[:]); err != nil {
		return h, errDamaged
	}
	switch string(magic[:]) {
	case "P2", "P5":
		h.channels = 1
	case "P3", "P6":
		h.channels = 3
	default:
		return h, errors.New("not a PGM or PPM image")
	}
	h.plain = magic[1] < '5'
	for _, field := range []*int{&h.width, &h.height, &h.maxValue} {
		if *field, h.end, err = readNumber(r); err != nil || *field == 0 {
			return h, errDamaged
		}
	}
	if h.maxValue > 0xffff {
		return h, errDamaged
	}
	if h.width > array.MaxPixels/h.height {
		return h, fmt.Errorf("the image is %d×%d; the limit is %d pixels", h.height, h.width, array.MaxPixels)
	}
	return h, nil
}

// readNumber reads a decimal number and exactly one space after it. It must not
// look further, since a raw first pixel may equal a space or '#'.
func readNumber(r *bufio.Reader) (n int, end byte, err error) {
	for digits := 0; ; {
		c, err := r.ReadByte()
		if c == '#' {
			for err == nil && c != '\n' && c != '\r' {
				c, err = r.ReadByte()
			}
		}
		space := c == ' ' || '\t' <= c && c <= '\r'
		switch {
		case digits > 0 && (space || err == io.EOF):
			return n, c, nil
		case err == nil && '0' <= c && c <= '9' && digits < 9:
			n, digits = 10*n+int(c-'0'), digits+1
		case err != nil || !space:
			return 0, 0, errDamaged
		}
	}
}

// DecodeConfig returns the size and colour model without reading the pixels.
func DecodeConfig(r io.Reader) (image.Config, error) {
	h, err := readHeader(bufio.NewReader(r))
	config := image.Config{ColorModel: color.Gray16Model, Width: h.width, Height: h.height}
	if h.channels == 3 {
		config.ColorModel = color.RGBA64Model
	}
	return config, err
}

// Decode reads one image, stretching its range to 8 or 16 bits. Surplus pixel data
// is an error: it is the only sign that a line-end conversion shifted pixels.
func Decode(r io.Reader) (image.Image, error) {
	in := bufio.NewReader(r)
	h, err := readHeader(in)
	if err != nil {
		return nil, err
	}
	// The pixels grow as they are read, so a false header allocates nothing.
	var pix []byte
	for i := range h.width * h.height * h.channels {
		v, err := h.readSample(in)
		if err != nil || v > h.maxValue {
			return nil, errDamaged
		}
		wide := (uint32(v)*0xffff + uint32(h.maxValue)/2) / uint32(h.maxValue)
		pix = append(pix, byte(wide>>8), byte(wide))
		if h.channels == 3 && i%3 == 2 {
			pix = append(pix, 0xff, 0xff)
		}
	}
	if next, _ := in.Peek(3); anotherImage.Match(next) {
		return nil, errors.New("it holds several images; save each in a file of its own")
	}
	if !h.atEnd(in) {
		return nil, errors.New("it holds more pixel data than its header says, as after a line-end conversion")
	}
	bounds := image.Rect(0, 0, h.width, h.height)
	if h.maxValue < 256 {
		for i := range len(pix) / 2 {
			pix[i] = pix[2*i]
		}
	}
	switch {
	case h.maxValue < 256 && h.channels == 3:
		return &image.RGBA{Pix: pix, Stride: 4 * h.width, Rect: bounds}, nil
	case h.maxValue < 256:
		return &image.Gray{Pix: pix, Stride: h.width, Rect: bounds}, nil
	case h.channels == 3:
		return &image.RGBA64{Pix: pix, Stride: 8 * h.width, Rect: bounds}, nil
	}
	return &image.Gray16{Pix: pix, Stride: 2 * h.width, Rect: bounds}, nil
}

func (h header) readSample(r *bufio.Reader) (int, error) {
	if h.plain {
		v, _, err := readNumber(r)
		return v, err
	}
	first, err := r.ReadByte()
	if err != nil || h.maxValue < 256 {
		return int(first), err
	}
	second, err := r.ReadByte()
	return int(first)<<8 | int(second), err
}

// atEnd reports whether no pixel data remains. Some writers add a final newline.
func (h header) atEnd(r *bufio.Reader) bool {
	if h.plain {
		_, _, err := readNumber(r)
		return err != nil
	}
	rest, _ := r.Peek(2)
	return len(rest) == 0 || string(rest) == "\n" && h.end != '\r'
}
