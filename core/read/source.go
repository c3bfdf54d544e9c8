package read

import (
	"path"
	"slices"
	"strings"
)

// sourceEndings are those of the languages whose profiles name source files.
var sourceEndings = strings.Fields(`
	.go .s .asm .c .h .cc .cp .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .inc .cu .cuh .m .mm .rs .zig .d .swift
	.f .f90 .nim .js .mjs .cjs .jsx .ts .mts .cts .tsx .py .pyx .rb .java .kt .scala .cs .php .lua .ml .hs .y .l`)

func isSourceName(name string) bool {
	return slices.Contains(sourceEndings, strings.ToLower(path.Ext(name)))
}

// isProseName tells whether a file is documentation or a manual page, which may quote a profile without being one.
func isProseName(name string) bool {
	base := strings.ToLower(path.Base(name))
	return slices.Contains([]string{".md", ".rst", ".adoc", ".html", ".htm", ".1", ".3", ".5", ".7", ".8"}, path.Ext(base)) ||
		slices.ContainsFunc([]string{"readme", "changelog", "news"}, func(start string) bool { return strings.HasPrefix(base, start) })
}
