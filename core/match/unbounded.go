package match

import (
	"slices"

	"trueflame/core/report"
	"trueflame/core/table"
)

const (
	// probes is how many callers judge a guess at the bias.
	probes = 32
	// minSearchHits is how many of them must follow a call before a bias found by search is believed.
	minSearchHits = 6
	// elsewhere is the distance from a file's code at which an address is taken for a library's.
	elsewhere = 1 << 28
)

// placeUnbounded finds the bias from the addresses themselves.
func (t *trial) placeUnbounded() {
	file, s := t.binary, firstExecutable(t.binary.File)
	guesses := []uint64{0}
	if t.module.Path != "" || t.module.BuildID != "" {
		// Addresses may count from the start of the file, of the mapping, or of the first segment.
		guesses = append(guesses, s.Offset-s.Addr, s.Offset-s.Addr-t.module.Offset, -file.Segments[0].Addr)
		if t.matcher.Profile.Producer.FileOffsets {
			guesses[0], guesses[1] = guesses[1], guesses[0]
		}
	}
	guesses = append(guesses, t.goexitBiases()...)
	callers := t.callers()
	probe := make([]table.LocationID, min(probes, len(callers)))
	for i := range probe {
		probe[i] = callers[i*len(callers)/len(probe)]
	}
	best, bestHits, bestInside := uint64(0), -1, -1
	for _, bias := range guesses {
		t.setBias(bias)
		inside, _ := t.countInside()
		if hits := t.hits(probe, len(probe)); hits > bestHits || hits == bestHits && inside > bestInside {
			best, bestHits, bestInside = bias, hits, inside
		}
	}
	if file.Relocatable && file.HasCode() && bestInside == 0 {
		if bias, hits := t.searchBias(probe); hits >= minSearchHits {
			best = bias
		}
	}
	t.setBias(best)
	inside, stray := t.countInside()
	switch all := len(t.module.Locations); {
	case all == 0:
		t.note(checkLayout, report.Silent, "The profile gives no range and no address for this mapping.")
	case inside == 0 && file.Relocatable:
		t.note(checkLayout, report.Fails, "The profile does not say where the program was loaded, and no place was found at which its %s fit this file's code.", plural(all, "address"))
	case 2*inside < all || stray != 0:
		t.note(checkLayout, report.Fails, "The profile does not say where the program was loaded, and %d of its %s lie outside this file's code at %v.",
			all-inside, plural(all, "address"), span{s.Addr, s.Addr + s.MemSize})
	default:
		t.note(checkLayout, report.Silent, "The profile does not say where the program was loaded. Moved by %#x, this file's code holds %d of its %s.",
			best, inside, plural(all, "address"))
	}
}

// goexitBiases guesses where a position-independent Go program was loaded: a whole
// stack ends one instruction into runtime.goexit, and loading moves whole pages.
func (t *trial) goexitBiases() []uint64 {
	p, functions := t.matcher.Profile, t.binding.Program.Go
	if functions == nil || !t.binary.Relocatable {
		return nil
	}
	goexit, ok := functions.Named("runtime.goexit")
	var biases []uint64
	for id := 0; ok && id < p.Samples.Len() && len(biases) < probes; id++ {
		if stack := p.Samples.Stack(table.SampleID(id)); len(stack) > 0 {
			bias := p.Locations.PC(stack[len(stack)-1]) + 1 - functions.Quantum - goexit.Entry
			if bias%smallPage == 0 && !slices.Contains(biases, bias) {
				biases = append(biases, bias)
			}
		}
	}
	return biases
}

// countInside counts the module's addresses that lie in the file's code, and those that lie just outside it.
func (t *trial) countInside() (inside, stray int) {
	start := t.binary.TextStart()
	for _, id := range t.module.Locations {
		switch addr := t.binding.Link(id); {
		case t.binary.Executable(addr):
			inside++
		case addr-start < elsewhere:
			stray++
		}
	}
	return inside, stray
}

// hits counts the probes that follow a call, giving up after some that do not.
func (t *trial) hits(probe []table.LocationID, patience int) int {
	hits := 0
	for i, id := range probe {
		if i-hits > patience {
			break
		}
		if _, ok := t.binding.Program.CallBefore(t.binding.Return(id)); ok {
			hits++
		}
	}
	return hits
}

// searchBias tries every page at which the middle address could lie. It returns no hits unless one page stands out.
func (t *trial) searchBias(probe []table.LocationID) (best uint64, bestHits int) {
	if len(probe) < minSearchHits {
		return 0, 0
	}
	addresses := make([]uint64, len(probe))
	for i, id := range probe {
		addresses[i] = t.matcher.Profile.Locations.PC(id)
	}
	slices.Sort(addresses)
	middle, s, runnerUp := addresses[len(addresses)/2]&^(smallPage-1), firstExecutable(t.binary.File), 0
	for page := s.Addr &^ (smallPage - 1); page < s.Addr+s.FileSize && len(t.binary.Read(max(page, s.Addr), 1)) > 0; page += smallPage {
		if t.job.Step("Placing "+t.binary.Name, int64(page-s.Addr), int64(s.FileSize)) != nil {
			return 0, 0
		}
		t.setBias(middle - page)
		hits := t.hits(probe, len(probe)/2)
		if hits > bestHits {
			best, bestHits, hits = middle-page, hits, bestHits
		}
		runnerUp = max(runnerUp, hits)
	}
	if 2*bestHits <= len(probe) || 3*runnerUp > 2*bestHits {
		return 0, 0
	}
	return best, bestHits
}
