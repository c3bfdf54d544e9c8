// Package legacy reads the formats of gperftools and those modelled on them:
// binary CPU profiles, and heap, contention, count and jemalloc text.
//
// Sample types and values equal those of github.com/google/pprof/profile. That
// package is not used for them because it drops Go's names and the maps lines
// that are not executable, reshapes mappings, deletes callers that most samples
// share, and takes truncated files for whole ones.
package legacy

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

const cpuHeaderWords = 5

// words describes the machine words of which a binary CPU profile consists.
type words struct {
	size      int
	bigEndian bool
}

func (w words) at(b []byte, i int) uint64 {
	b = b[i*w.size:]
	switch {
	case w.size == 8 && !w.bigEndian:
		return binary.LittleEndian.Uint64(b)
	case w.size == 8:
		return binary.BigEndian.Uint64(b)
	case !w.bigEndian:
		return uint64(binary.LittleEndian.Uint32(b))
	}
	return uint64(binary.BigEndian.Uint32(b))
}

type cpuHeader struct {
	words
	java         bool
	microseconds int64
}

// readCPUHeader looks for the words 0, 3, version, period and 0.
func readCPUHeader(head []byte) (cpuHeader, bool) {
	for _, w := range []words{{8, false}, {4, false}, {8, true}, {4, true}} {
		if len(head) < cpuHeaderWords*w.size {
			continue
		}
		version, period := w.at(head, 2), w.at(head, 3)
		hasFixedWords := w.at(head, 0) == 0 && w.at(head, 1) == 3 && w.at(head, 4) == 0
		if hasFixedWords && version <= 1 && period > 0 {
			return cpuHeader{words: w, java: version == 1, microseconds: int64(period)}, true
		}
	}
	return cpuHeader{}, false
}

// isCPU tells whether head is the start of a binary CPU profile.
func isCPU(head []byte) bool {
	_, ok := readCPUHeader(head)
	return ok
}

// CPU reads a binary CPU profile and the maps text after it.
func CPU(src io.Reader) (*table.Profile, error) {
	return cpu(bufio.NewReaderSize(src, 1<<16), nil)
}

// cpu reads a binary CPU profile, which is embedded in a symbolized file if names is not nil.
func cpu(src *bufio.Reader, names symbolTable) (*table.Profile, error) {
	head, _ := src.Peek(cpuHeaderWords * 8)
	header, ok := readCPUHeader(head)
	switch {
	case !ok:
		return nil, build.ErrOtherFormat
	case header.java:
		return viaPprof(src)
	}
	d := &cpuDecoder{src: src, words: header.words, callerOffset: 1}
	d.stacks = newStacks(cpuFormat, build.Count("samples"))
	// `pprof --raw` rewrites a local profile of any kind with a period of 1,
	// its callers already adjusted, and neither trailer nor maps.
	rewritten := names != nil && header.microseconds == 1
	if rewritten {
		d.callerOffset = 0
		d.Notef("This file was written by pprof --raw, which keeps no unit: its values are samples for a CPU profile, but bytes for a heap profile.")
	} else {
		d.PeriodType = build.Nanoseconds("cpu")
		d.Period = header.microseconds * 1000
		d.DefaultType = d.AddType(d.PeriodType)
	}
	d.Producer = table.Producer{WordSize: header.size, BigEndian: header.bigEndian}
	d.names = names

	switch err := d.records(); {
	case errors.Is(err, io.EOF) && rewritten:
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, build.Truncated("it ends after %d stacks, without the trailer that the profiler writes when it stops", d.Samples.Len())
	case err != nil:
		return nil, err
	}
	if err := d.readMaps(lines.NewReader(src)); err != nil {
		return nil, err
	}
	return d.finish()
}

type cpuDecoder struct {
	stacks
	words
	src          *bufio.Reader
	record       []byte
	callerOffset uint64
}

func (d *cpuDecoder) read(count int) ([]byte, error) {
	d.record = build.Doubled(d.record[:0], count*d.size)[:count*d.size]
	_, err := io.ReadFull(d.src, d.record)
	return d.record, err
}

// records reads up to the trailer. It returns io.EOF if the stream ends between two records instead.
func (d *cpuDecoder) records() error {
	if _, err := d.read(cpuHeaderWords); err != nil {
		return err
	}
	for {
		b, err := d.read(2)
		if err != nil {
			return err
		}
		count := int64(d.at(b, 0))
		depth := d.at(b, 1)
		if depth > build.MaxDepth {
			return build.Damaged("stack %d claims to have %d frames, and the limit is %d", d.Samples.Len()+1, depth, build.MaxDepth)
		}
		b, err = d.read(int(depth))
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		if err != nil {
			return err
		}
		if count == 0 && depth == 1 && d.at(b, 0) == 0 { // the trailer
			return nil
		}
		d.pushStack(b, int(depth))
		if err := d.EndSample(count, build.Times(count, d.Period)); err != nil {
			return err
		}
	}
}

func (d *cpuDecoder) pushStack(b []byte, depth int) {
	if depth == 0 {
		return
	}
	leaf := d.at(b, 0)
	d.Push(d.At(leaf, table.NoMapping))
	for i := 1; i < depth; i++ {
		address := d.at(b, i) - d.callerOffset
		id := d.At(address, table.NoMapping)
		// The profiler may get the leaf twice, from the signal context and from the unwinder.
		if i > 1 || address+1 != leaf {
			d.Push(id)
		}
	}
}
