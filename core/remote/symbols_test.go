package remote

import (
	"context"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"trueflame/internal/platform"
)

// canned is a host whose every reply is the same text.
type canned struct {
	platform.Memory
	reply string
}

func (c canned) Fetch(context.Context, platform.Request) (platform.Response, error) {
	return platform.Response{Status: 200, Length: -1, Body: io.NopCloser(strings.NewReader(c.reply))}, nil
}

func namesIn(t *testing.T, reply string) Names {
	client := Client{Job: &platform.Job{Context: t.Context(), Host: canned{reply: reply}}, Patience: DefaultPatience}
	names, err := client.Symbols(&url.URL{}, []uint64{0x10, 0x20})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestUntidyReplies(t *testing.T) {
	for _, reply := range []string{
		"num_symbols: 1\n0x10 f\n0x20 g(int, char)\n",
		"\ufeff0x0000000000000010\tf\r\n\r\n0x20   g(int, char)",
		"0x20\tg(int, char)\n0x30 unasked\n0x10 f\n0x10 ??\n0x20 0x20\n0x10\n",
	} {
		if got := namesIn(t, reply); !maps.Equal(got, Names{0x10: "f", 0x20: "g(int, char)"}) {
			t.Errorf("%q gives %v", reply, got)
		}
	}
}

// FuzzSymbols holds that what "trueflame open" passes on to the page is what the server said.
func FuzzSymbols(f *testing.F) {
	f.Add("num_symbols: 1\n0x10 f\r\n0x20\tg(int)")
	f.Fuzz(func(t *testing.T, reply string) {
		names := namesIn(t, reply)
		var passedOn strings.Builder
		if _, err := names.WriteTo(&passedOn); err != nil || !maps.Equal(namesIn(t, passedOn.String()), names) {
			t.Fatalf("%v became %q (%v)", names, &passedOn, err)
		}
	})
}

func TestSymbolEndpoint(t *testing.T) {
	for profile, want := range map[string]string{
		"http://h.test/debug/pprof/profile?seconds=5": "http://h.test/debug/pprof/symbol",
		"http://u:p@h.test/app/heapz":                 "http://u:p@h.test/app/symbolz",
		"http://h.test/pprof/cpu.pb.gz":               "",
	} {
		u, _ := Parse(profile)
		if got := SymbolEndpoint(u); (got == nil) != (want == "") || got != nil && got.String() != want {
			t.Errorf("%s: %v, want %q", profile, got, want)
		}
	}
}

func TestSpellings(t *testing.T) {
	padded := "0102030405060700" + strings.Repeat("0", 24)
	for id, want := range map[string][]string{"ABCD": {"abcd"}, padded: {padded[:16], padded}, "": nil, "0000": nil, "../go/build-id": nil} {
		if got := Spellings(id); !slices.Equal(got, want) {
			t.Errorf("%q: %q, want %q", id, got, want)
		}
	}
}
