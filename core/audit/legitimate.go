package audit

import (
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/table"
)

// legitimateRoots are the functions at which a whole stack may start, though something else calls them or they are assembly.
var legitimateRoots = map[string]bool{
	// The starts of processes and threads. Some unwinders stop at main, or short of clone.
	"_start": true, "main": true, "clone": true, "clone3": true, "start_thread": true, "thread_start": true,
	"libc_start_main": true, "libc_start_main_impl": true, "libc_start_call_main": true, "dl_start_user": true, "start_context": true,
	// Go's starts of threads and goroutines.
	"runtime.main": true, "runtime.mstart": true, "runtime.rt0_go": true, "runtime.clone": true,
	// Go's signal handlers, and the functions that switch stacks, at which its unwinder stops.
	"runtime.sigtramp": true, "runtime.cgoSigtramp": true, "runtime.sigfwd": true, "runtime.mcall": true, "runtime.morestack": true,
	"runtime.systemstack": true, "runtime.gogo": true, "gogo": true, "runtime.jmpdefer": true, "runtime.onM": true,
	"runtime.asmcgocall": true, "runtime.cgocallback": true, "runtime.cgocallback_gofunc": true, "crosscall2": true,
	"runtime.callCgoMmap": true, "runtime.callCgoMunmap": true, "runtime.callCgoSigaction": true, "runtime.vgetrandom1": true, "racecall": true,
}

// legitimate tells whether a stack may start at a location, whoever else calls its function.
func (a *auditor) legitimate(root table.LocationID) bool {
	if isLegitimateName(a.outermost(root).Name) || calls.InKernel(a.profile, root) {
		return true
	}
	b := a.bindings.Of(a.profile, root)
	if b == nil {
		return false
	}
	f, ok := b.FuncOf(root)
	if !ok {
		return false
	}
	isEntryPoint := f.Contains(b.Program.Entry &^ b.Program.Arch.ModeBit)
	runtimeStopsHere := f.Go != nil && f.Go.StopsUnwinding() && strings.HasPrefix(f.Name, "runtime.")
	return isEntryPoint || runtimeStopsHere
}

func isLegitimateName(name string) bool {
	name = strings.TrimSuffix(name, ".abi0")
	plain := strings.TrimLeft(strings.TrimPrefix(name, "__GI_"), "_") // glibc has clone, __clone and __GI___clone
	switch {
	case legitimateRoots[name], legitimateRoots[plain]:
		return true
	case strings.HasPrefix(plain, "rt0_"): // Go's entry points, such as _rt0_arm64_linux
		return true
	case strings.HasSuffix(name, "@plt"): // linkers write no unwind information for their stubs, and nobody can mend that
		return true
	default:
		return calls.IsMadeUp(name) || isClock(name)
	}
}

// isClock recognises Go's clock functions. They call the vDSO on another stack,
// and a sample in between has only them.
func isClock(name string) bool {
	return slices.ContainsFunc([]string{"runtime.nanotime", "runtime.walltime", "time.now"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
