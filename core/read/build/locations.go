package build

import "trueflame/core/table"

// At returns the location of an address in a mapping, adding it if it is new.
func (b *Builder) At(address uint64, mapping table.MappingID) table.LocationID {
	if 2*b.addressed >= len(b.slots) {
		b.growSlots()
	}
	slot := b.slot(address, mapping)
	if *slot == 0 {
		id := b.AddLocation(address, mapping)
		if b.err != nil {
			return 0
		}
		*slot = uint32(id) + 1
		b.addressed++
	}
	return table.LocationID(*slot - 1)
}

// Find returns the location that At made for an address.
func (b *Builder) Find(address uint64, mapping table.MappingID) (table.LocationID, bool) {
	if b.slots == nil {
		return 0, false
	}
	slot := *b.slot(address, mapping)
	return table.LocationID(slot - 1), slot != 0
}

// slot returns the entry of slots that holds a location, or the empty one where it belongs.
func (b *Builder) slot(address uint64, mapping table.MappingID) *uint32 {
	hash := (address ^ seed) * odd
	hash = (hash ^ hash>>32 ^ uint64(uint32(mapping))) * odd
	mask := uint64(len(b.slots) - 1)
	l := &b.Locations
	for i := hash >> 32 & mask; ; i = (i + 1) & mask {
		idPlus1 := b.slots[i]
		if idPlus1 == 0 || l.Address[idPlus1-1] == address && l.Mapping[idPlus1-1] == mapping {
			return &b.slots[i]
		}
	}
}

func (b *Builder) growSlots() {
	old := b.slots
	b.slots = make([]uint32, max(1024, 2*len(old)))
	for _, id := range old {
		if id != 0 {
			*b.slot(b.Locations.Address[id-1], b.Locations.Mapping[id-1]) = id
		}
	}
}

// Keyed returns the location that a piece of text stands for. The caller
// describes a new one, which spares it parsing the text each time it recurs.
func (b *Builder) Keyed(key []byte) (id table.LocationID, isNew bool) {
	if b.err != nil {
		return 0, false
	}
	k, isNew := b.keys.Intern(key)
	if isNew {
		b.keyed = append(Doubled(b.keyed, 1), b.AddLocation(0, table.NoMapping))
		if err := b.keys.CheckLimits("distinct frames"); err != nil {
			b.fail(err)
		}
	}
	return b.keyed[k], isNew
}

// AddLocation adds a location without looking for an equal one.
func (b *Builder) AddLocation(address uint64, mapping table.MappingID) table.LocationID {
	l := &b.Locations
	if l.Len() == MaxEntries {
		b.fail(TooMany("locations", MaxEntries))
		return 0
	}
	l.Address = append(Doubled(l.Address, 1), address)
	l.Mapping = append(Doubled(l.Mapping, 1), mapping)
	b.chains = append(Doubled(b.chains, 1), span{})
	return table.LocationID(l.Len() - 1)
}

// AddMapping adds a mapping without looking for an equal one.
func (b *Builder) AddMapping(m table.Mapping) table.MappingID {
	if len(b.Mappings) == MaxMappings {
		b.fail(TooMany("mappings", MaxMappings))
		return 0
	}
	b.Mappings = append(b.Mappings, m)
	return table.MappingID(len(b.Mappings) - 1)
}
