// Package build holds what the decoders share: the limits on input, the
// wording of common faults, and a builder of columns.
package build

import (
	"errors"
	"fmt"
)

// The limits on one profile. Together they keep its columns well inside the
// 4 GiB that WebAssembly can address. docs/formats.md lists them.
const (
	MaxBytes       = 1 << 30 // once inflated
	MaxRecordBytes = 1 << 26 // one line, or one protobuf field
	MaxDepth       = 100_000 // frames in one stack
	MaxFrames      = 1 << 28 // in all stacks
	MaxSamples     = 1 << 24
	MaxValues      = 1 << 26 // samples times sample types
	MaxSampleTypes = 256
	MaxEntries     = 1 << 22 // locations, functions or labels, each
	MaxStrings     = 1 << 23
	MaxLines       = 1 << 24 // logical frames in all locations
	MaxStringBytes = 1 << 28
	MaxMappings    = 1 << 20
)

// ErrOtherFormat is a decoder's way to say that the content is not of its format after all.
var ErrOtherFormat = errors.New("the format is not recognised")

// TooMany reports that a limit was passed.
func TooMany(what string, limit int) error {
	return fmt.Errorf("it has more than %d %s, which is the limit. Record for a shorter time, or split the file", limit, what)
}

// TooDeep reports a stack of more than MaxDepth frames.
func TooDeep() error {
	return fmt.Errorf("it has a stack of more than %d frames, which is the limit. Record with a smaller stack depth", MaxDepth)
}

// Truncated reports a file that ends too early.
func Truncated(format string, args ...any) error {
	return fmt.Errorf("the file is truncated: %s. Copy it again, or record again and let the profiler finish writing",
		fmt.Sprintf(format, args...))
}

// Damaged reports content that its format does not allow.
func Damaged(format string, args ...any) error {
	return fmt.Errorf("the file is damaged: %s. Copy it again from where it was recorded, or record again",
		fmt.Sprintf(format, args...))
}
