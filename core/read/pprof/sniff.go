package pprof

// Sniff tells whether head is the start of an uncompressed profile.proto, which has no magic number.
func Sniff(head []byte) bool {
	const convincing, maxValueTypeBytes = 8, 24
	end := 0
	for fields := 0; fields < convincing && end < len(head); fields++ {
		tag, value, next := readField(head, end)
		if next == cutShort && (tag == 0 || isKnown(tag)) {
			if fields == 0 && tag == tagSample { // a very deep first stack
				return value > uint64(len(head)) && hasControlByte(head)
			}
			break
		}
		if next < 0 || !isKnown(tag) && fields == 0 {
			return false
		}
		if isMessage(tag) && !new(numbers).read(head[next-int(value):next]) {
			return false
		}
		// Fields 1 to 15 are all defined, so an unknown tag among them has the wrong wire type.
		mistyped := !isKnown(tag) && tag>>3 < 16
		oversized := tag == tagSampleType && value > maxValueTypeBytes
		if mistyped || oversized {
			return false
		}
		end = next
	}
	return hasControlByte(head[:end])
}

func isMessage(tag uint64) bool {
	switch tag {
	case tagSampleType, tagSample, tagMapping, tagLocation, tagFunction, tagPeriodType:
		return true
	}
	return false
}

func isKnown(tag uint64) bool {
	switch tag {
	case tagString, tagDropFrames, tagKeepFrames, tagTime, tagDuration, tagPeriod, tagComment, tagComments, tagDefaultType, tagDocURL:
		return true
	}
	return isMessage(tag)
}

// hasControlByte keeps text from passing for protobuf, whose small tags and numbers are such bytes.
func hasControlByte(b []byte) bool {
	for _, c := range b {
		if c < '\t' {
			return true
		}
	}
	return false
}
