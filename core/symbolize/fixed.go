package symbolize

import "trueflame/core/table"

// fixedEntry names the code that Linux puts at the same address in every process.
// Only the three entries of [vsyscall] have a name: old kernels kept other code
// behind them. The arm helpers each fill their slot.
func fixedEntry(p *table.Profile, address uint64, mapping table.MappingID) string {
	if address < 0xffff0f60 {
		return ""
	}
	switch address {
	case 0xffffffffff600000:
		return "gettimeofday@vsyscall"
	case 0xffffffffff600400:
		return "time@vsyscall"
	case 0xffffffffff600800:
		return "getcpu@vsyscall"
	}
	if address >= 0xffff0ffc || mapping == table.NoMapping {
		return ""
	}
	// qemu and some kernels leave the page nameless.
	if m := &p.Mappings[mapping]; m.Start != 0xffff0000 || m.Path != "[vectors]" && m.Path != "" {
		return ""
	}
	switch {
	case address >= 0xffff0fe0:
		return "__kuser_get_tls"
	case address >= 0xffff0fc0:
		return "__kuser_cmpxchg"
	case address >= 0xffff0fa0:
		return "__kuser_memory_barrier"
	default:
		return "__kuser_cmpxchg64"
	}
}
