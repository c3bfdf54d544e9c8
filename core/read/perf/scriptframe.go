package perf

import (
	"bytes"

	"trueflame/core/read/lines"
)

// frameLine is "address symbol+0xoffset (module)", of which only the address is certain to be there.
type frameLine struct {
	address        uint64
	symbol, module []byte
}

const inlinedMark = "(inlined)"

func isFrameLine(text []byte) bool {
	var address uint64
	s := lines.Scan(text)
	return s.Hex(&address) && s.AtSpace()
}

func readFrameLine(text []byte) (f frameLine) {
	s := lines.Scan(text)
	s.Hex(&f.address)
	f.symbol = s.Rest()
	if open := moduleStart(f.symbol); open >= 0 {
		f.module = f.symbol[open+1 : len(f.symbol)-1]
		f.symbol = bytes.TrimRight(f.symbol[:open], " \t")
	}
	f.symbol = lines.TrimOffset(f.symbol)
	if string(f.symbol) == "[unknown]" {
		f.symbol = nil
	}
	f.module = lines.TrimOffset(f.module)
	if string(f.module) == "[unknown]" || string(f.module) == "inlined" {
		f.module = nil
	}
	return f
}

// moduleStart finds the parenthesis that opens the module. Symbols and paths may both have their own.
func moduleStart(text []byte) int {
	if !lines.HasSuffix(text, ")") {
		return -1
	}
	depth := 0
	for i := len(text) - 1; i >= 0; i-- {
		switch text[i] {
		case ')':
			depth++
		case '(':
			depth--
			if depth > 0 {
				continue
			}
			if i == 0 || text[i-1] == ' ' || text[i-1] == '\t' {
				return i
			}
			return -1
		}
	}
	return -1
}

// endsInModule tells whether a frame ends in a module or the mark of inlining, and not in a symbol's own parentheses.
func endsInModule(text []byte) bool {
	open := moduleStart(text)
	return open > 0 && (bytes.ContainsAny(text[open+1:open+2], "/[") || string(text[open:]) == inlinedMark)
}

// isKernelFrame looks for an address of 16 digits. User addresses on arm64 start with ffff too, but have 12.
func isKernelFrame(text []byte) bool {
	if !lines.HasPrefix(text, "ffff") {
		return false
	}
	s := lines.Scan(text)
	return len(s.Word()) == 16
}

// isPaddedFrame looks for an address that is padded to 16 columns, after a tab or the spaces that replaced it.
// One space is not enough, since a sample without a call chain has that.
func isPaddedFrame(line []byte) bool {
	const width, tabWidth = 16, 8
	s := lines.Scan(line)
	s.Word()
	indent := len(bytes.TrimRight(line[:len(line)-len(s.Rest())], " ")) - width
	return isFrameLine(line) && (line[0] == '\t' && indent == 1 || line[0] == ' ' && indent > 1 && indent <= tabWidth)
}

// isSourceLine looks for "file:line", or the "module[address]" that perf prints in want of one.
func isSourceLine(line []byte) bool {
	line = bytes.TrimSuffix(line, []byte(" "+inlinedMark))
	_, _, hasLine := lines.FileLine(line)
	return hasLine || lines.HasSuffix(line, "]") && !endsInThreadID(line)
}
