package program

import (
	"debug/dwarf"
	goelf "debug/elf"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	"trueflame/elf"
	"trueflame/elf/code"
	"trueflame/elf/debuginfo"
	"trueflame/internal/fixture"
	"trueflame/internal/platform"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(file platform.File) *Program { return must(New(platform.Background(), must(Open(file)))) }

func textOf(p *Program, step uint64) []uint64 {
	var addresses []uint64
	start, size := p.SectionRange(".text")
	for offset := uint64(0); offset < size; offset += step {
		addresses = append(addresses, start+offset)
	}
	return addresses
}

func TestLinesAgreeWithTheStandardLibrary(t *testing.T) {
	for _, folder := range []string{"amd64", "fixed-dwarf4", "gold-dwarf64", "lld", "arm64", "thumb"} {
		file := fixture.File(t, folder+"/chain")
		p, want := load(file), map[uint64]dwarf.LineEntry{}
		data := must(must(goelf.NewFile(file)).DWARF())
		var row, previous dwarf.LineEntry
		for rows := must(data.LineReader(must(data.Reader().Next()))); !errors.Is(rows.Next(&row), io.EOF); previous = row {
			for addr := previous.Address; previous.File != nil && !previous.EndSequence && addr < row.Address; addr++ {
				want[addr] = previous
			}
		}
		addresses, compared := textOf(p, 1), 0
		for i, chain := range must(p.Resolve(platform.Background(), addresses)) {
			if row, ok := want[addresses[i]]; ok && len(chain) > 0 {
				if compared++; int(chain[0].Line) != row.Line || int(chain[0].Column) != row.Column || path.Base(chain[0].File) != path.Base(row.File.Name) {
					t.Errorf("%s %#x: %+v, want %+v", folder, addresses[i], chain[0], row)
				}
			}
		}
		if compared < 300 {
			t.Errorf("%s: only %d addresses were compared", folder, compared)
		}
	}
}

// Go's linker writes its own table and DWARF separately, so each reader checks the other.
func TestGoTableAgreesWithDWARF(t *testing.T) {
	for _, arch := range []string{"amd64", "arm64", "arm"} {
		p := load(fixture.Read(t, fixture.BuildGo(t, "gochain", arch)))
		addresses, job := textOf(p, 52), platform.Background()
		fromTable, inlined, differing := must(p.Resolve(job, addresses)), 0, 0
		plain := func(name string) string {
			name, _, _ = strings.Cut(strings.ReplaceAll(name, "·", "."), "[")
			return name
		}
		same := func(a, b elf.Frame) bool { return plain(a.Name) == plain(b.Name) && a.Line == b.Line }
		err := must(p.DWARF(job)).Resolve(job, debuginfo.Supplements{}, addresses, func(i int, chain []elf.Frame, _ bool) {
			if len(chain) > 1 {
				inlined++
			}
			if chain[0].Name != "" && chain[0].Line != 0 && !slices.EqualFunc(chain, fromTable[i], same) {
				if differing++; differing < 5 {
					t.Errorf("%s %#x: DWARF has %v, the table %v", arch, addresses[i], chain, fromTable[i])
				}
			}
		})
		if err != nil || inlined < 500 {
			t.Errorf("%s: %v, with %d inlined chains", arch, err, inlined)
		}
	}
}

func TestPLTStubsAreNamedAndLeadAnywhere(t *testing.T) {
	for _, folder := range []string{"amd64", "ibt", "lld", "gold-dwarf64", "arm64", "arm64-lld", "arm", "thumb"} {
		p := load(fixture.File(t, folder+"/chain"))
		var called []string
		for _, addr := range textOf(p, 2) {
			if f, _ := p.FuncAt(addr); f.Name == "main" && f.Start == addr {
				for _, target := range p.ExitsOf(f).Calls {
					if stub, ok := p.FuncAt(target); ok && p.ExitsOf(stub).JumpsAnywhere {
						called = append(called, stub.Name)
					}
				}
			}
		}
		if !slices.Contains(called, "apply@plt") || !slices.Contains(called, "fopen@plt") {
			t.Errorf("%s: main calls the stubs %v", folder, called)
		}
	}
}

func FuzzGoTable(f *testing.F) {
	binaries := [][]byte{fixture.Bytes(f, "go1.10.5/gochain.xz"), fixture.Bytes(f, "go1.15.11/gochain.xz"), fixture.Bytes(f, "go1.19.9/gochain.xz")}
	for i := range binaries {
		f.Add(uint8(i), uint32(8), []byte{0xff, 0xff})
	}
	// The files are too large to mutate whole, so the input is a patch to the table.
	f.Fuzz(func(t *testing.T, which uint8, at uint32, patch []byte) {
		data := slices.Clone(binaries[int(which)%len(binaries)])
		table := must(goelf.NewFile(platform.Bytes("", data))).Section(".gopclntab")
		copy(data[table.Offset+uint64(at)%table.Size:table.Offset+table.Size], patch)
		p := load(platform.Bytes("gochain", data))
		addresses := textOf(p, 509)
		if chains := must(p.Resolve(platform.Background(), addresses)); len(chains) != len(addresses) {
			t.Fatal("answers are missing")
		}
		for _, fn := range p.AssemblyFuncs() {
			p.CheckAssembly(fn)
		}
	})
}

func FuzzSplitDWARF(f *testing.F) {
	f.Add(fixture.Bytes(f, "dwp/chain.dwp"))
	f.Add(fixture.Bytes(f, "dwo4/chain.dwo"))
	skeletons := []platform.File{fixture.File(f, "dwp/chain"), fixture.File(f, "dwo4/chain")}
	f.Fuzz(func(t *testing.T, data []byte) {
		split, err := Open(platform.Bytes("chain.dwp", data))
		for _, skeleton := range skeletons {
			if err != nil {
				return
			}
			p := must(New(platform.Background(), must(Open(skeleton)), split))
			if chains := must(p.Resolve(platform.Background(), textOf(p, 7))); !slices.ContainsFunc(chains, func(c []elf.Frame) bool { return len(c) > 0 }) {
				t.Error("even the symbol table's names are lost")
			}
		}
	})
}

func TestSignalTrampolinesAreNotMistakenForOrdinaryCode(t *testing.T) {
	p := load(fixture.Read(t, fixture.BuildGo(t, "gochain", "amd64")))
	trampoline, _ := p.Go.Named("runtime.sigreturn__sigaction")
	other, _ := p.Go.Named("main.main")
	if !p.IsSigreturn(trampoline.Entry) || p.IsSigreturn(other.Entry) || code.StartsSigreturn(code.ARM64, p.Read(trampoline.Entry, code.SigreturnLen)) {
		t.Error("the trampoline is not told from other code")
	}
}
