package filters

import (
	"slices"
	"strings"

	"trueflame/core/query/frames"
)

// The allocators' entry points and insides. Every name is either reserved or
// qualified, so that a user's own allocate or tc_parse is never taken for one.
var (
	allocatorNames = strings.Fields(`malloc calloc realloc reallocarray memalign posix_memalign aligned_alloc valloc pvalloc
		mallocx rallocx xallocx malloc_default new newarray new_nothrow newarray_nothrow new_aligned newarray_aligned
		new_aligned_nothrow newarray_aligned_nothrow malloc_skip_new_handler`)
	allocatorVendors   = []string{"tc_", "je_", "_rjem_", "mi_", "__libc_", "__GI___libc_"}
	allocatorInternals = strings.Fields(`do_malloc do_malloc_pages do_calloc do_realloc do_memalign do_malloc_or_cpp_alloc cpp_alloc
		imalloc imalloc_body imalloc_sample prof_alloc_prep prof_backtrace prof_backtrace_impl prof_tctx_create je_prof_backtrace je_prof_tctx_create
		__rust_alloc __rust_alloc_zeroed __rust_realloc __rdl_alloc __rdl_alloc_zeroed __rdl_realloc`)
	allocatorScopes = []string{
		"runtime.", "internal/runtime/", "tcmalloc::", "MallocHook::", "MallocHook_", "HeapProfileTable::", "operator new(", "operator new[](",
		"std::allocator<", "std::allocator_traits<", "std::__new_allocator<", "__gnu_cxx::new_allocator<", "std::__1::allocator<",
		"alloc::alloc::", "<alloc::alloc::Global", "__rustc::__rust_", "__rustc::__rdl_",
	}
	allocatorModules = []string{"libtcmalloc", "libjemalloc", "libmimalloc"}
)

func isAllocator(f *frames.Function) bool {
	if hasAnyPrefix(f.Module(), allocatorModules) {
		return true
	}
	if f.Kind != frames.Named {
		return false
	}
	isOperatorNew := f.Name == "operator new" || f.Name == "operator new[]"
	if isOperatorNew || hasAnyPrefix(f.Name, allocatorScopes) || slices.Contains(allocatorInternals, f.Name) {
		return true
	}
	for _, vendor := range allocatorVendors {
		if name, ok := strings.CutPrefix(f.Name, vendor); ok {
			return slices.Contains(allocatorNames, name)
		}
	}
	// Without a vendor's prefix, "new" and its kin are not reserved.
	return !strings.HasPrefix(f.Name, "new") && slices.Contains(allocatorNames, f.Name)
}

var (
	// goStandardRoots are the first elements of the standard library's import paths.
	goStandardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto database debug embed encoding errors
		expvar flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp runtime
		slices sort strconv strings structs sync syscall testing text time unicode unique unsafe vendor weak`)
	foreignScopes  = []string{"std", "core", "alloc", "__gnu_cxx", "__cxxabiv1"}
	foreignFolders = []string{"/pkg/mod/", "@v", "/vendor/", "/third_party/", "/node_modules/", "/site-packages/", "/.cargo/", "/rustc/", "/usr/include/", "/include/c++/", "/sysdeps/"}
	systemFolders  = []string{"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "/usr/local/lib/"}
)

// isForeign guesses whether a function belongs to a runtime, the system or a dependency.
func isForeign(f *frames.Function) bool {
	if f.Kind.Synthetic() {
		return false
	}
	inForeignFolder := slices.ContainsFunc(foreignFolders, func(part string) bool { return strings.Contains(f.File, part) })
	if inForeignFolder || strings.HasPrefix(f.File, "node:") {
		return true
	}
	if pkg := f.GoPackage(); pkg != "" {
		root, _, _ := strings.Cut(pkg, "/")
		return slices.Contains(goStandardRoots, root)
	}
	if inSystemLibrary(f) {
		return true
	}
	return f.Name == "_start" || strings.HasPrefix(f.Name, "__libc_") || slices.Contains(foreignScopes, f.Package())
}

func inSystemLibrary(f *frames.Function) bool {
	if f.Mapping == nil {
		return false
	}
	fromKernel := strings.HasPrefix(f.Mapping.Path, "[") // such as [vdso]
	return fromKernel || hasAnyPrefix(f.Mapping.Path, systemFolders) && strings.Contains(f.Module(), ".so")
}

func hasAnyPrefix(s string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
