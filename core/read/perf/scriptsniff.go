package perf

import "trueflame/core/read/lines"

// SniffScript tells whether the text that starts with head was printed by `perf script`.
func SniffScript(head []byte) bool {
	const enoughFrames, mostOthers = 3, 50
	frames, others := 0, 0
	var previous sampleLine
	afterThread := false
	in := lines.Of(head)
	for others <= frames+mostOthers && in.Next() {
		line := in.Line()
		h := readSampleLine(line)
		if s := lines.Scan(line); s.Done() || s.Skip("#") && !h.certain {
			continue
		}
		isFrame := isFrameLine(line)
		switch {
		case h.isTelling(),
			isFrame && previous.certain && line[0] <= ' ',
			isPaddedFrame(line) && previous.namesThreadAndEvent(),
			isFrame && endsInModule(line) && (previous.certain || afterThread):
			return true
		case isPaddedFrame(line):
			frames++
		default:
			others++
		}
		previous, afterThread = h, h.namesThreadAndEvent() || !isFrame && endsInThreadID(line)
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
	return hasFrameInModule || h.certain && (hasCountedEvent || h.isTracepoint() || h.isRecord())
}
