package tags

import "encoding/binary"

// animated reports whether a file has several frames. It decodes none.
func animated(file []byte, format string) bool {
	switch format {
	case "gif":
		return gifFrames(file) > 1
	case "png":
		return pngFrames(file) > 1
	case "webp": // The flags of an extended header say so.
		return len(file) > 20 && string(file[12:16]) == "VP8X" && file[20]&2 != 0
	}
	return false
}

// pngFrames counts the images of a PNG file. Each frame of an animation has an fcTL chunk. The
// image that decoders show is the first frame if such a chunk precedes it, and otherwise one more.
func pngFrames(file []byte) (frames int) {
	for at := int64(8); at+8 <= int64(len(file)); at += 12 + int64(binary.BigEndian.Uint32(file[at:])) {
		if kind := string(file[at+4 : at+8]); kind == "fcTL" || kind == "IDAT" && frames == 0 {
			frames++
		}
	}
	return frames
}

// gifFrames counts the image descriptors of a GIF file.
func gifFrames(file []byte) (frames int) {
	const header, descriptor = 13, 10
	const extensionMark, imageMark = 0x21, 0x2c
	// palette returns the bytes of the colour table that some flags announce.
	palette := func(flags byte) int { return int(flags>>7) * 3 << (flags&7 + 1) }
	if len(file) < header {
		return 0
	}
	for at := header + palette(file[10]); at+descriptor <= len(file); at++ {
		switch file[at] {
		case extensionMark:
			at += 2
		case imageMark:
			frames++
			at += descriptor + palette(file[at+descriptor-1]) + 1
		default:
			return frames
		}
		// Blocks of data follow, each led by its length, up to an empty one.
		for at < len(file) && file[at] != 0 {
			at += 1 + int(file[at])
		}
	}
	return frames
}
