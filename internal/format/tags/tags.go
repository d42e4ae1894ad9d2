// Package tags reads what image decoders overlook: the first directory of a TIFF file, or of the
// EXIF data in a JPEG, PNG or WebP file, and whether a file holds more images than one.
package tags

import (
	"bytes"
	"encoding/binary"
)

// The tags that matter.
const (
	subfileType   = 254
	Compression   = 259
	Photometric   = 262
	FillOrder     = 266
	Orientation   = 274
	SamplesPerDot = 277
	Planar        = 284
)

// Directory holds the tags that are one whole number.
type Directory struct {
	Values map[uint16]uint32
	// More says that another image follows, other than a thumbnail.
	More bool
}

// Read returns the directory of an image file in the named format. Of EXIF data it gives only the
// orientation, since the other tags there do not describe the file's pixels.
func Read(file []byte, format string) Directory {
	if format == "tiff" {
		return readTIFF(file)
	}
	d := readTIFF(bytes.TrimPrefix(exif(file, format), []byte(exifMark)))
	return Directory{Values: map[uint16]uint32{Orientation: d.Values[Orientation]}, More: animated(file, format)}
}

func readTIFF(block []byte) Directory {
	if len(block) < 8 {
		return Directory{}
	}
	var order binary.ByteOrder = binary.LittleEndian
	if block[0] == 'M' {
		order = binary.BigEndian
	}
	values, next := directory(block, order, order.Uint32(block[4:]))
	d := Directory{Values: values}
	for pages := 0; next != 0 && !d.More && pages < 16; pages++ {
		values, next = directory(block, order, next)
		d.More = len(values) > 0 && values[subfileType]&1 == 0
	}
	return d
}

func directory(block []byte, order binary.ByteOrder, at uint32) (values map[uint16]uint32, next uint32) {
	if uint64(at)+2 > uint64(len(block)) {
		return nil, 0
	}
	values, count, rest := map[uint16]uint32{}, order.Uint16(block[at:]), block[at+2:]
	for ; count > 0 && len(rest) >= 12; count, rest = count-1, rest[12:] {
		const short, long = 3, 4
		if kind, one := order.Uint16(rest[2:]), order.Uint32(rest[4:]) == 1; one && kind == short {
			values[order.Uint16(rest)] = uint32(order.Uint16(rest[8:]))
		} else if one && kind == long {
			values[order.Uint16(rest)] = order.Uint32(rest[8:])
		}
	}
	if len(rest) >= 4 {
		next = order.Uint32(rest)
	}
	return values, next
}

const exifMark = "Exif\x00\x00"

// exif returns the file from where its EXIF data starts, or nil.
func exif(file []byte, format string) []byte {
	for at := map[string]int64{"jpeg": 2, "png": 8, "webp": 12}[format]; at > 0 && at+12 < int64(len(file)); {
		switch part := file[at:]; {
		case format == "png" && string(part[4:8]) == "eXIf", format == "webp" && string(part[:4]) == "EXIF":
			return part[8:]
		case format == "png":
			at += 12 + int64(binary.BigEndian.Uint32(part))
		case format == "webp":
			at += 8 + (int64(binary.LittleEndian.Uint32(part[4:]))+1)&^1
		case part[0] != 0xff || part[1] == 0xff || part[1] == 0: // Padding.
			at++
		case part[1] == 0xda: // The pixels start.
			return nil
		case part[1] == 0xe1 && bytes.HasPrefix(part[4:], []byte(exifMark)):
			return part[4:]
		default:
			at += 2 + int64(binary.BigEndian.Uint16(part[2:]))
		}
	}
	return nil
}
