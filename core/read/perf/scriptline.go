package perf

import (
	"bytes"

	"trueflame/core/read/lines"
)

// sampleLine is the line that starts a sample: "comm pid/tid [cpu] time: period event: rest".
// `perf script -F` can leave out any part.
type sampleLine struct {
	// thread is "comm pid/tid".
	thread    []byte
	period    int64
	hasPeriod bool
	event     []byte
	// rest holds a tracepoint's arguments, or the one frame of a sample without a call chain.
	rest []byte
	// certain is set where a time stamp shows that this is perf's.
	certain bool
}

func isDigits(word []byte) bool {
	for _, c := range word {
		if !lines.IsDigit(c) {
			return false
		}
	}
	return len(word) > 0
}

func isTime(word []byte) bool {
	dot := bytes.IndexByte(word, '.')
	return dot > 0 && word[len(word)-1] == ':' && isDigits(word[:dot]) && isDigits(word[dot+1:len(word)-1])
}

func isEvent(word []byte) bool { return len(word) > 1 && word[len(word)-1] == ':' }

func isCPU(word []byte) bool {
	return len(word) > 2 && word[0] == '[' && word[len(word)-1] == ']' && isDigits(word[1:len(word)-1])
}

func cutLastWord(text []byte) (before, word []byte) {
	text = bytes.TrimRight(text, " \t")
	i := max(bytes.LastIndexByte(text, ' '), bytes.LastIndexByte(text, '\t'))
	return text[:i+1], text[i+1:]
}

// mostWords bounds the search for the time stamp: a thread's name has at most 15 bytes.
const mostWords = 12

func readSampleLine(line []byte) (h sampleLine) {
	s := lines.Scan(line)
	line = s.Rest()
	for range mostWords {
		start := len(line) - len(s.Rest())
		word := s.Word()
		if len(word) == 0 {
			break
		}
		if !isTime(word) {
			continue
		}
		h.thread = line[:start]
		h.certain = true
		ahead := s // a copy looks ahead without consuming
		if ahead.Int(&h.period) && ahead.AtSpace() && !startsSymbol(ahead) {
			s = ahead
			h.hasPeriod = true
		}
		ahead = s
		if isEvent(ahead.Word()) {
			h.event = bytes.TrimSuffix(s.Word(), []byte(":"))
		}
		h.rest = s.Rest()
		return h.withoutCPU()
	}
	return readUntimedLine(line).withoutCPU()
}

// startsSymbol tells whether a symbol comes next, so that the number before it is an address without letters.
func startsSymbol(s lines.Scanner) bool {
	next := s.Word()
	return len(next) > 0 && !isEvent(next) && !isFrameLine(next)
}

// readUntimedLine reads "comm pid/tid period event: rest", or else takes all for the thread.
func readUntimedLine(line []byte) (h sampleLine) {
	s := lines.Scan(line)
	for range mostWords {
		start := len(line) - len(s.Rest())
		word := s.Word()
		if !isEvent(word) || start == 0 {
			continue
		}
		h.thread = line[:start]
		h.event = word[:len(word)-1]
		h.rest = s.Rest()
		// A number before the event is the period only if the CPU or the thread's ID has come already.
		before, last := cutLastWord(h.thread)
		_, previous := cutLastWord(before)
		tid := previous[bytes.IndexByte(previous, '/')+1:]
		if isDigits(last) && (isCPU(previous) || isDigits(tid)) {
			h.period, h.hasPeriod = lines.Int(last)
			h.thread = before
		}
		return h
	}
	return sampleLine{thread: line}
}

func (h sampleLine) withoutCPU() sampleLine {
	if before, last := cutLastWord(h.thread); isCPU(last) {
		h.thread = before
	}
	return h
}

func readThread(text []byte) thread {
	t := thread{pid: -1, tid: -1}
	before, last := cutLastWord(text)
	first, second, both := bytes.Cut(last, []byte("/"))
	if id, ok := lines.Int(first); ok {
		t.tid = id
		text = before
		if both {
			t.pid = id
			t.tid, _ = lines.Int(second)
		}
	}
	t.name = string(bytes.TrimSpace(text))
	return t
}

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

// SniffScript tells whether the text that starts with head was printed by `perf script`.
func SniffScript(head []byte) bool {
	const enoughFrames, mostOthers = 3, 50
	frames, others := 0, 0
	afterSample := false
	in := lines.Of(head)
	for others <= frames+mostOthers && in.Next() {
		line := in.Line()
		if s := lines.Scan(line); s.Done() || s.Skip("#") {
			continue
		}
		h := readSampleLine(line)
		switch {
		case afterSample && line[0] <= ' ' && isFrameLine(line), h.isTelling():
			return true
		case isPaddedFrame(line):
			frames++
		default:
			others++
		}
		afterSample = h.certain
	}
	return frames >= enoughFrames && frames >= others
}

// isTelling tells whether the line could hardly be anything but perf's.
func (h sampleLine) isTelling() bool {
	if readThread(h.thread).tid < 0 {
		return false
	}
	hasFrameInModule := h.ownFrame() != nil && moduleStart(h.rest) > 0
	hasCountedEvent := h.hasPeriod && len(h.event) > 0
	return hasFrameInModule || h.certain && (hasCountedEvent || h.isRecord())
}

// isPaddedFrame looks for a tab and an address that is padded to 16 columns.
func isPaddedFrame(line []byte) bool {
	s := lines.Scan(line)
	s.Word()
	throughAddress := bytes.TrimRight(line[:len(line)-len(s.Rest())], " ")
	return line[0] == '\t' && isFrameLine(line) && len(throughAddress) == len("\t")+16
}

// isRecord tells whether the line shows some other record than a sample, as --show-mmap-events asks.
func (h sampleLine) isRecord() bool {
	return lines.HasPrefix(h.event, "PERF_RECORD_") || lines.HasPrefix(h.rest, "PERF_RECORD_") || lines.HasPrefix(h.thread, "PERF_RECORD_")
}
