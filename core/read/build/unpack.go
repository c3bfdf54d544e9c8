package build

import (
	"fmt"

	"github.com/klauspost/compress/zstd"
)

// MaxWindow bounds the history that a zstd or xz stream may ask for.
const MaxWindow = 1 << 27

// maxRatio is how far a file may grow beyond MaxBytes when unpacked. Real archives of that size stay well below it.
const maxRatio = 25

// UnpackLimit returns how many bytes a file of the given size may unpack to, all its layers and members together.
func UnpackLimit(size int64) int64 { return MaxBytes + maxRatio*size }

// TooLarge reports that a file of the given size passed its UnpackLimit.
func TooLarge(size int64) error {
	return fmt.Errorf("its %d bytes unpack to more than %d MiB, which is the limit for a file of that size. Unpack it yourself and open only what you need",
		size, UnpackLimit(size)>>20)
}

// ZstdOptions make a decoder that starts no goroutines and bounds its memory.
func ZstdOptions() []zstd.DOption {
	return []zstd.DOption{zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxWindow)}
}
