package audit

import (
	"math"
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/table"
)

// mappingOf returns a location's mapping, or an empty one.
func (a *auditor) mappingOf(id table.LocationID) *table.Mapping {
	if m := a.profile.Locations.Mapping[id]; m != table.NoMapping {
		return &a.profile.Mappings[m]
	}
	return &table.Mapping{}
}

func (a *auditor) modulePath(id table.LocationID) string { return a.mappingOf(id).Path }

func (a *auditor) isMapped(id table.LocationID) bool {
	return a.profile.Locations.Mapping[id] != table.NoMapping
}

func (a *auditor) allMapped(frames []table.LocationID) bool {
	return !slices.ContainsFunc(frames, func(id table.LocationID) bool { return !a.isMapped(id) })
}

// isUserCode tells whether a location lies in one of the process's own mappings.
func (a *auditor) isUserCode(id table.LocationID) bool {
	return a.isMapped(id) && !calls.InKernel(a.profile, id)
}

// userFrames drops the kernel's frames from the leaf end of a stack.
func (a *auditor) userFrames(stack []table.LocationID) []table.LocationID {
	for len(stack) > 0 && calls.InKernel(a.profile, stack[0]) {
		stack = stack[1:]
	}
	return stack
}

// withoutTerminator drops a last return address of zero, which marks the end of a chain and is no frame.
func (a *auditor) withoutTerminator(stack []table.LocationID) []table.LocationID {
	if len(stack) < 2 {
		return stack
	}
	root := rootLocation(stack)
	address := a.profile.Locations.Address[root]
	isZero := address == 0 || address >= math.MaxUint64-1 // callers are held less 1, or 2
	if isZero && len(a.profile.Symbols.Chain(root)) == 0 {
		return stack[:len(stack)-1]
	}
	return stack
}

// entersKernel tells whether a location is where the process was when a sample was taken in the kernel.
func (a *auditor) entersKernel(id table.LocationID) bool {
	return slices.ContainsFunc(a.graph.From(id), func(e calls.Edge) bool { return calls.InKernel(a.profile, e.Callee) })
}

// inSigreturn tells whether a location lies in the trampoline to which a signal handler returns.
func (a *auditor) inSigreturn(id table.LocationID) bool {
	b := a.bindings.Of(a.profile, id)
	return b != nil && b.Program.InSigreturn(b.Return(id))
}

// isSystemRuntime tells whether a mapping is one of the system's libraries that start processes and threads.
func isSystemRuntime(m *table.Mapping) bool {
	return hasAnyPrefix(m.Module(), "libc.so", "libc-", "libpthread", "libstdc++", "libc++", "ld-")
}

// isSystemLibrary tells whether a mapping comes with the C library, the compiler or the kernel, so that a user does not rebuild it.
func isSystemLibrary(m *table.Mapping) bool {
	return isSystemRuntime(m) || hasAnyPrefix(m.Module(), "libm.so", "libm-2", "libmvec", "libdl.so", "libdl-2", "librt.so", "librt-2",
		"libresolv", "libnss_", "libgcc_s", "libatomic.so", "libgomp", "libunwind", "[vdso]")
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
