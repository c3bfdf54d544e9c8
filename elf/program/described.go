package program

import (
	"slices"

	"trueflame/elf/debuginfo"
	"trueflame/internal/platform"
)

// CallSites returns what the DWARF of the first file says of each of some return addresses.
func (p *Program) CallSites(job *platform.Job, returns []uint64) (map[uint64]debuginfo.CallSite, error) {
	if len(returns) == 0 || !debuginfo.Present(p.File) {
		return nil, nil
	}
	data, err := p.DWARF(job)
	if err != nil {
		return nil, err
	}
	return data.CallSites(job, slices.Compact(slices.Sorted(slices.Values(returns))))
}
