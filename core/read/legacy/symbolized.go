package legacy

import (
	"bufio"
	"errors"
	"slices"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

// symbolTable maps an address to its names, outermost first and joined by "--".
type symbolTable map[uint64]string

func isSymbolized(line []byte) bool {
	s := lines.Scan(line)
	return s.Skip("--- symbol") && s.Done()
}

// readSymbolized reads what `pprof --raw` and `jeprof --raw` write: a section
// of names, a line such as "--- profile", and a profile of any kind.
func readSymbolized(in *lines.Reader) (*table.Profile, error) {
	names := symbolTable{}
	size := 0
	for in.Next() {
		var address uint64
		s := lines.Scan(in.Line())
		if s.Skip("---") && !s.Done() {
			return readEmbedded(bufio.NewReaderSize(in.Rest(), 1<<16), names)
		}
		if !lines.HasPrefix(s.Rest(), "0x") || !s.Hex(&address) {
			continue
		}
		names[address] = string(s.Rest())
		size += len(s.Rest())
		if len(names) > build.MaxEntries {
			return nil, build.TooMany("symbols", build.MaxEntries)
		}
		if size > build.MaxStringBytes {
			return nil, build.TooMany("bytes of names", build.MaxStringBytes)
		}
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	return nil, build.Truncated("it has %d symbols, but no profile after them", len(names))
}

func readEmbedded(src *bufio.Reader, names symbolTable) (*table.Profile, error) {
	if p, err := cpu(src, names); !errors.Is(err, build.ErrOtherFormat) {
		return p, err
	}
	in := lines.NewReader(src)
	for in.Next() {
		if read := readerFor(in.Line()); read != nil {
			return read(in, names)
		}
	}
	if err := in.Err(); err != nil {
		return nil, err
	}
	return nil, build.Damaged("what follows its symbols is not a profile")
}

// apply names the locations. The scripts look up every caller less 1, but a leaf as it was recorded.
func (t symbolTable) apply(b *build.Builder) {
	if t == nil {
		return
	}
	for id, address := range b.Locations.Address {
		t.name(b, table.LocationID(id), address)
	}
	for s := range b.Samples.Len() {
		if stack := b.Samples.Stack(table.SampleID(s)); len(stack) > 0 && b.Producer.LeafIsCaller {
			t.name(b, stack[0], b.Locations.Address[stack[0]]+1)
		}
	}
}

func (t symbolTable) name(b *build.Builder, id table.LocationID, address uint64) {
	if b.IsNamed(id) {
		return
	}
	var frames []table.Frame
	for rest := t[address]; rest != "" && len(frames) < build.MaxDepth; {
		var name string
		name, rest = cutName(rest)
		if name != "" && name != "??" && !isAddress(name) { // what the scripts print when they find none
			frames = append(frames, table.Frame{Function: b.Function(withoutAddress(name), "")})
		}
	}
	slices.Reverse(frames)
	b.Name(id, frames...)
}

// withoutAddress drops the "<00000000004011b6>" with which the scripts keep equal names apart.
func withoutAddress(name string) string {
	if open := strings.LastIndexByte(name, '<'); open > 0 && strings.HasSuffix(name, ">") && isAddress(name[open+1:len(name)-1]) {
		return name[:open]
	}
	return name
}

// isAddress tells an address, which is padded to eight digits or more, from a name such as "add".
func isAddress(text string) bool {
	return len(text) >= 8 && strings.Trim(text, "0123456789abcdefx") == ""
}

// cutName splits at the first "--" that is not C++'s operator.
func cutName(names string) (name, rest string) {
	end := 0
	for {
		i := strings.Index(names[end:], "--")
		if i < 0 {
			return names, ""
		}
		end += i + len("--")
		if !strings.HasSuffix(names[:end], "operator--") {
			return names[:end-len("--")], names[end:]
		}
	}
}
