package legacy

import (
	"trueflame/core/read/build"
	"trueflame/core/read/lines"
	"trueflame/core/table"
)

func readJemallocHeader(line []byte) (rate int64, ok bool) {
	s := lines.Scan(line)
	ok = s.Skip("heap_v2/") && s.Int(&rate) && s.Done()
	return rate, ok
}

// readJemalloc reads heap_v2 text. Each stack is followed by its total, "t*",
// and by rows that split that total by thread, which would count it twice:
//
//	@ 0x7f01 0x4011b6
//	  t*: 3: 4096 [0: 0]
//	  t0: 3: 4096 [0: 0]
func readJemalloc(in *lines.Reader, names symbolTable) (*table.Profile, error) {
	rate, _ := readJemallocHeader(in.Line())
	var total heapCounts
	for in.Next() && len(in.Line()) == 0 {
		continue
	}
	if s := lines.Scan(in.Line()); !s.Skip("t*:") || !total.read(&s) {
		if err := in.Err(); err != nil {
			return nil, err
		}
		return nil, build.Truncated("its header is not followed by the totals")
	}
	// Allocations are totalled only under prof_accum.
	h := newHeap(jemallocFormat, rate, total.allocated.objects != 0, [2]string{"inuse_objects", "inuse_space"})
	h.names = names
	awaitsTotal := false
	err := h.readRecords(in, func(scan lines.Scanner) bool {
		var c heapCounts
		var thread int64
		switch {
		case scan.Skip("t*:"):
			ok := awaitsTotal && c.read(&scan) && h.endRecord(c)
			awaitsTotal = awaitsTotal && !ok
			return ok
		case scan.Skip("t"):
			return scan.Int(&thread) && scan.Skip(":") && c.read(&scan)
		case awaitsTotal:
			return false
		}
		awaitsTotal = h.pushCallers(scan)
		return awaitsTotal
	})
	switch {
	case err != nil:
		return nil, err
	case awaitsTotal:
		return nil, build.Truncated("its last stack has no values")
	case !h.sawMaps && h.sum.inUse.objects < total.inUse.objects:
		return nil, h.missingRecords(total)
	}
	h.noteMissingMaps()
	return h.finish()
}
