package link

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"trueflame/core/query"
	"trueflame/core/query/views"
	"trueflame/core/table"
	"trueflame/internal/platform"
)

// oneFunction returns the sections of a link with one function and one class, and no tree yet.
func oneFunction() [][]byte {
	sections := make([][]byte, firstValueSection+1)
	sections[headerSection] = []byte(`{"report":{"files":[{}],"profiles":[{}]},"profiles":[{"columns":[{"scale":1}]}]}`)
	sections[prefixSection], sections[suffixSection] = []byte{0, 0}, []byte("\x00f\x00")
	sections[frameSection], sections[classSection] = []byte{0, 2, 0, 0, 0}, []byte{0, 0, 0}
	return sections
}

// chain makes f call itself, with a sample at every depth.
func chain(depth int, c call) [][]byte {
	s := oneFunction()
	const flags = hasChild | hasSamples
	s[treeSection] = slices.Concat([]byte{flags, flags, flags}, bytes.Repeat([]byte{1<<flagBits | flags}, depth), []byte{1 << flagBits})
	s[callSection] = []byte{0, byte(c)}
	s[sampleSection], s[firstValueSection] = make([]byte, depth+3), make([]byte, depth+3)
	return s
}

func decodeSections(t *testing.T, sections [][]byte) error {
	t.Helper()
	data, err := seal(sections)
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = Decode(platform.Background(), "1", data)
	return err
}

func TestLimits(t *testing.T) {
	if err := decodeSections(t, chain(100, 0)); err != nil {
		t.Fatal(err)
	}
	growingNames := chain(1, 0)
	for length := range 20_000 {
		growingNames[prefixSection] = binary.AppendUvarint(growingNames[prefixSection], uint64(length))
		growingNames[suffixSection] = append(growingNames[suffixSection], 'x', 0)
	}
	for name, sections := range map[string][][]byte{"deep stacks": chain(100_000, 0), "long inline chains": chain(6000, 1), "growing names": growingNames} {
		if err := decodeSections(t, sections); !errors.Is(err, errTooLarge) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestCompressionBomb(t *testing.T) {
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed)
	if _, err := packer.Write(make([]byte, maxInflated+1)); err != nil || packer.Close() != nil {
		t.Fatal(err)
	}
	size := binary.BigEndian.AppendUint32(nil, uint32(packed.Len()))
	sum := binary.BigEndian.AppendUint32(nil, crc32.ChecksumIEEE(slices.Concat(size, packed.Bytes())))
	if _, err := unseal(base64.RawURLEncoding.EncodeToString(slices.Concat(size, sum, packed.Bytes()))); !errors.Is(err, errTooLarge) {
		t.Error(err)
	}
}

func TestBodiesOfAnySizeInflateWhole(t *testing.T) {
	for _, size := range []int{0, startSize - 1, startSize, startSize + 1, 3 * startSize} {
		body := bytes.Repeat([]byte("1234567"), size)[:size]
		var packed bytes.Buffer
		packer, _ := flate.NewWriter(&packed, flate.BestSpeed)
		if _, err := packer.Write(body); err != nil || packer.Close() != nil {
			t.Fatal(err)
		}
		if got, err := inflate(packed.Bytes()); err != nil || !bytes.Equal(got, body) {
			t.Errorf("got %d of %d bytes, and %v", len(got), size, err)
		}
		if _, err := inflate(packed.Bytes()[:packed.Len()-1]); err == nil {
			t.Errorf("a cut body of %d bytes passed", size)
		}
	}
}

// FuzzBody starts behind the checksum, which random changes would never pass.
func FuzzBody(f *testing.F) {
	for seed := range uint64(4) {
		sources, r := described(generated(seed, int(seed*seed*seed*6)))
		view := views.View{Inverted: true, Filters: []views.Filter{{Kind: views.Hide, Pattern: "pkg1", Match: views.Text}}}
		if seed == 3 {
			view = views.View{Granularity: views.ByLine, Filters: []views.Filter{{Kind: views.ShowFrom, Pattern: "pkg2", Match: views.Text}}}
		}
		body, err := unseal(parameters(f, encode(f, sources, r, view, Options{Contents: everything, MaxLength: 1800}).URL).Get("data"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		r, profiles, err := decodeBody(platform.Background(), body)
		if err != nil {
			return
		}
		sources := numbered(profiles, r)
		before := ask(t, sources, views.View{})
		flameIn(t, before, views.Layout{}, 0)
		opened, _, _ := open(t, encode(t, sources, r, views.View{}, Options{Contents: everything}).URL)
		if after := ask(t, opened, views.View{}); after.Whole != before.Whole {
			t.Fatalf("sharing again changed the total from %v to %v", before.Whole, after.Whole)
		}
		// Only the shared view reads the table and the gaps' bits. It may be faulty, which must be an error and no panic.
		if s := profiles[0].Linked.Shortening; s != nil {
			if q, err := query.New(platform.Background(), sources, s.View); err == nil {
				figuresOf(t, q)
				_, _ = Encode(platform.Background(), sources, r, s.View, nil, Options{MaxLength: 1500})
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	data, _ := seal(chain(3, 1))
	f.Add("1", data)
	f.Fuzz(func(t *testing.T, version, data string) {
		if r, profiles, err := Decode(platform.Background(), version, data); err == nil && len(profiles) != len(r.Profiles) {
			t.Fatalf("%d profiles, of which the report has %d", len(profiles), len(r.Profiles))
		}
	})
}

// A later release may add sections and fields to version 2.
func TestLaterAdditions(t *testing.T) {
	sources, r := described(generated(1, 1000))
	body, err := unseal(parameters(t, encode(t, sources, r, views.View{}, Options{MaxLength: 2000}).URL).Get("data"))
	if err != nil {
		t.Fatal(err)
	}
	var sections [][]byte
	for len(body) > 0 {
		size, start := binary.Uvarint(body)
		sections, body = append(sections, body[start:start+int(size)]), body[start+int(size):]
	}
	tableWith := func(sections [][]byte, extras string) ([]table.Row, error) {
		sections = slices.Clone(sections)
		sections[headerSection] = bytes.Replace(sections[headerSection], []byte(`"extras":["table"]`), []byte(extras), 1)
		data, _ := seal(sections)
		_, profiles, err := Decode(platform.Background(), "2", data)
		if err != nil {
			return nil, err
		}
		return profiles[0].Linked.Rows, nil
	}
	want, _ := tableWith(sections, `"extras":["table"]`)
	longer := slices.Insert(slices.Clone(sections), len(sections)-1, []byte("\xff\xff\xff"))
	if got, err := tableWith(longer, `"extras":["timeline","table"],"range":[1,2]`); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("beside an unknown section, the table is %v (%v), want %v", got, err, want)
	}
	if _, err := tableWith(sections, `"requires":["teleportation"]`); err == nil || !strings.Contains(err.Error(), "newer trueflame") {
		t.Errorf("an unknown requirement gives %v", err)
	}
}
