package core_test

import (
	"debug/dwarf"
	"debug/elf"
	"os"
	"testing"

	"trueflame/core/symbolize"
	"trueflame/elf/program"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

// BenchmarkResolve names 20,000 addresses of the file in TRUEFLAME_BENCH_ELF, or of a small Go
// program. Its peer only walks the entries and line tables that debug/dwarf would have to.
func BenchmarkResolve(b *testing.B) {
	name := os.Getenv("TRUEFLAME_BENCH_ELF")
	if name == "" {
		name = fixture.BuildGo(b, "gochain", "amd64")
	}
	file := fixture.Read(b, name)
	text := must(elf.NewFile(file)).Section(".text")
	addresses := make([]uint64, min(20000, text.Size))
	for i := range addresses {
		addresses[i] = text.Addr + text.Size*uint64(i)/uint64(len(addresses))
	}
	b.Run("trueflame", func(b *testing.B) {
		for job := platform.Background(); b.Loop(); {
			readable := map[string]string{}
			for _, chain := range must(must(program.New(job, must(program.Open(file)))).Resolve(job, addresses)) {
				for _, frame := range chain {
					if readable[frame.Name] == "" {
						readable[frame.Name] = symbolize.Demangle(frame.Name)
					}
				}
			}
			b.ReportMetric(float64(len(readable)), "names")
		}
	})
	b.Run("debug-dwarf", func(b *testing.B) {
		for b.Loop() {
			data := must(must(elf.NewFile(file)).DWARF())
			for entries := data.Reader(); ; {
				entry := must(entries.Next())
				if entry == nil {
					break
				}
				if entry.Tag != dwarf.TagCompileUnit {
					continue
				}
				var row dwarf.LineEntry
				for rows := must(data.LineReader(entry)); rows != nil && rows.Next(&row) == nil; {
				}
			}
		}
	})
}
