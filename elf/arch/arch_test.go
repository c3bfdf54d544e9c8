package arch

import "testing"

func TestFixedEntriesAreNamedToTheirEdges(t *testing.T) {
	for addr, want := range map[uint64]string{
		0xffffffffff600400: "time@vsyscall",
		0xffffffffff600401: "",
		0xffff0f5f:         "",
		0xffff0f60:         "__kuser_cmpxchg64",
		0xffff0fbf:         "__kuser_memory_barrier",
		0xffff0fc0:         "__kuser_cmpxchg",
		0xffff0ffb:         "__kuser_get_tls",
		0xffff0ffc:         "", // the helpers' version number
	} {
		if got := FixedPageAt(addr).NameAt(addr); got != want {
			t.Errorf("%#x is named %q, want %q", addr, got, want)
		}
	}
	if page := FixedPageAt(0xffff1000); page != nil {
		t.Errorf("the address after the vectors is in %s", page.Path)
	}
}

func TestGoAssemblyShowsItsArchitecture(t *testing.T) {
	for file, want := range map[string]*Arch{"a/sys_linux_arm.s": arm, "memmove_arm64.s": arm64, "asm_amd64.go": nil, "alarm.s": nil} {
		if got := OfGoAssembly(file); got != want {
			t.Errorf("%s is for %v, want %v", file, got, want)
		}
	}
}

func TestUnames(t *testing.T) {
	for machine, want := range map[string]*Arch{"x86_64": amd64, "armv7l": arm, "arm64": arm64, "aarch64": arm64, "aarch64_be": nil, "": nil} {
		if got := OfUname(machine); got != want {
			t.Errorf("%q is %v, want %v", machine, got, want)
		}
	}
}
