package arch

// FixedPage is code that Linux maps at the same address in every process. No file stands behind it.
type FixedPage struct {
	// Path is its name in /proc/PID/maps.
	Path         string
	Start, Limit uint64
	Entries      []FixedEntry
}

// FixedEntry is a function in a FixedPage.
type FixedEntry struct {
	Name         string
	Offset, Size uint64
}

// FixedPageAt returns the fixed page, of any architecture, that would hold an address, or nil.
func FixedPageAt(addr uint64) *FixedPage {
	for _, a := range All {
		if page := a.FixedPage; page != nil && addr >= page.Start && addr < page.Limit {
			return page
		}
	}
	return nil
}

// OfFixedPage returns the architecture whose fixed page a mapping is, or nil.
func OfFixedPage(path string, start uint64) *Arch {
	for _, a := range All {
		if page := a.FixedPage; page != nil && page.Path == path && page.Start == start {
			return a
		}
	}
	return nil
}

// NameAt returns the name of the entry that holds an address, or "".
func (p *FixedPage) NameAt(addr uint64) string {
	for _, entry := range p.Entries {
		start := p.Start + entry.Offset
		if addr >= start && addr < start+entry.Size {
			return entry.Name
		}
	}
	return ""
}
