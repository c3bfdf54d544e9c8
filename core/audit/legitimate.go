package audit

import (
	"slices"
	"strings"

	"trueflame/core/calls"
	"trueflame/core/table"
)

// role says what it means if a stack starts at a function.
type role uint8

const (
	ordinary role = iota
	// excused functions stop an unwinder through nobody's fault. The stack is not known to be whole.
	excused
	// switcher is a function that Go starts a stack at, though something else calls it or it is assembly.
	switcher
	// startUp functions start a process or thread. Whatever calls them is start-up code too.
	startUp
)

var rolesByName = map[string]role{
	// Some unwinders stop at main, or short of clone.
	"_start": startUp, "main": startUp, "clone": startUp, "clone3": startUp, "start_thread": startUp, "thread_start": startUp,
	"libc_start_main": startUp, "libc_start_main_impl": startUp, "libc_start_call_main": startUp, "dl_start_user": startUp,
	"start_context": startUp, "execute_native_thread_routine": startUp,
	// Go's starts of threads and goroutines.
	"runtime.main": switcher, "runtime.mstart": switcher, "runtime.rt0_go": switcher, "runtime.clone": switcher, "runtime.goexit": switcher,
	// Go's signal handlers, and the functions that switch stacks, at which its unwinder stops.
	"runtime.sigtramp": switcher, "runtime.cgoSigtramp": switcher, "runtime.mcall": switcher, "runtime.morestack": switcher,
	"runtime.systemstack": switcher, "runtime.gogo": switcher, "gogo": switcher, "runtime.onM": switcher,
	"runtime.sigfwd": excused, "runtime.jmpdefer": excused, "runtime.asmcgocall": excused, "runtime.cgocallback": excused,
	"runtime.cgocallback_gofunc": excused, "crosscall2": excused, "runtime.callCgoMmap": excused, "runtime.callCgoMunmap": excused,
	"runtime.callCgoSigaction": excused, "runtime.vgetrandom1": excused, "racecall": excused,
}

// legitimate tells whether a stack may start at a location, whoever else calls its function.
func (a *auditor) legitimate(root table.LocationID) bool { return a.roles[root] != ordinary }

func (a *auditor) assignRoles() {
	a.roles = make([]role, a.profile.Locations.Len())
	for id := range a.roles {
		a.roles[id] = a.roleOf(table.LocationID(id))
	}
	a.demoteNamesakes()
}

// commonNames are those of the C library's start-up functions that a program may give to its own.
var commonNames = []string{"clone", "clone3", "start_thread", "thread_start", "start_context"}

// demoteNamesakes takes the role from functions that only share a name with the C library's. Outside that library,
// one can be the real thing only in a static program, and only if none of the program's functions calls it.
func (a *auditor) demoteNamesakes() {
	doubtful := make([]bool, len(a.roles))
	for i, role := range a.roles {
		id := table.LocationID(i)
		doubtful[id] = role == startUp && slices.Contains(commonNames, plainName(a.outermost(id).Name)) && !isSystemRuntime(a.mappingOf(id))
	}
	for _, b := range a.bindings.Distinct() {
		if !slices.ContainsFunc(b.Locations, func(id table.LocationID) bool { return doubtful[id] }) {
			continue
		}
		lacksLibrary := b.Program.LacksCLibrary()
		for _, id := range b.Locations {
			if doubtful[id] && lacksLibrary {
				a.roles[id] = ordinary
			}
		}
	}
	for _, e := range a.graph.Edges {
		if !doubtful[e.Callee] {
			continue
		}
		caller := a.outermost(e.Caller).Name
		if caller == "main" || caller != "" && roleByName(caller) == ordinary {
			a.roles[e.Callee] = ordinary
		}
	}
}

// plainName drops the prefixes of glibc's aliases: it has clone, __clone and __GI___clone.
func plainName(name string) string { return strings.TrimLeft(strings.TrimPrefix(name, "__GI_"), "_") }

func (a *auditor) roleOf(id table.LocationID) role {
	if calls.InKernel(a.profile, id) {
		return excused
	}
	if named := roleByName(a.outermost(id).Name); named != ordinary {
		return named
	}
	b := a.bindings.Of(a.profile, id)
	if b == nil {
		return ordinary
	}
	switch f, ok := b.FuncOf(id); {
	case ok && f.Contains(b.Program.Entry&^b.Program.Arch.ModeBit):
		return startUp
	case !ok && a.graph.IsCaller[id] && isSystemRuntime(a.mappingOf(id)) && b.Program.StartsThread(b.Return(id)):
		return startUp
	case ok && f.Go != nil && f.Go.StopsUnwinding() && strings.HasPrefix(f.Name, "runtime."):
		return excused
	default:
		return ordinary
	}
}

func roleByName(name string) role {
	name = strings.TrimSuffix(name, ".abi0")
	plain := plainName(name)
	switch named := max(rolesByName[name], rolesByName[plain]); {
	case named != ordinary:
		return named
	case strings.HasPrefix(plain, "rt0_"): // Go's entry points, such as _rt0_arm64_linux
		return startUp
	case strings.HasPrefix(name, "std::rt::lang_start"), strings.Contains(name, "std::sys") && strings.HasSuffix(name, "::thread_start"): // Rust's
		return startUp
	case strings.HasPrefix(name, "std::thread::_State_impl<") && strings.HasSuffix(name, "::_M_run()"): // libstdc++'s
		return startUp
	case strings.HasSuffix(name, "@plt"): // linkers write no unwind information for their stubs, and nobody can mend that
		return excused
	case calls.IsMadeUp(name), isClock(name):
		return excused
	default:
		return ordinary
	}
}

// belowStartUp returns a stack up to its first start-up function, if it has one. The C library's frames
// above main say nothing about the program, and a walk by frame pointers often loses its way in them.
func (a *auditor) belowStartUp(stack []table.LocationID) (own []table.LocationID, found bool) {
	// A start-up function that is the leaf has no calls below it to vouch for the stack.
	for i := 1; i < len(stack); i++ {
		if a.roles[stack[i]] == startUp {
			return stack[:i+1], true
		}
	}
	return stack, false
}

// mayBeStartUp tells whether a frame is a nameless one of the system's libraries that calls another module,
// as the code that starts a process or thread does.
func (a *auditor) mayBeStartUp(caller, callee table.LocationID) bool {
	return a.outermost(caller).Name == "" && isSystemRuntime(a.mappingOf(caller)) && !isSystemRuntime(a.mappingOf(callee)) && a.isUserCode(callee)
}

// isClock recognises Go's clock functions. They call the vDSO on another stack,
// and a sample in between has only them.
func isClock(name string) bool {
	return hasAnyPrefix(name, "runtime.nanotime", "runtime.walltime", "time.now")
}
