package blocks

import (
	"bytes"
	"errors"
	"io"
	"math/rand"
	"testing"
)

type counting struct {
	io.ReaderAt
	reads int
}

func (c *counting) ReadAt(p []byte, off int64) (int, error) {
	c.reads++
	return c.ReaderAt.ReadAt(p, off)
}

func TestReadsEqualTheSource(t *testing.T) {
	r := rand.New(rand.NewSource(1))
	var cache Cache
	var plain, cached []io.ReaderAt
	sizes := []int{0, 100, blockSize, SmallFile, SmallFile + 1, (maxBlocks+20)*blockSize + 7}
	for _, size := range sizes {
		data := make([]byte, size)
		r.Read(data)
		plain, cached = append(plain, bytes.NewReader(data)), append(cached, cache.Over(bytes.NewReader(data), int64(size)))
	}
	for range 3000 {
		i := r.Intn(len(sizes))
		off, length := r.Int63n(int64(sizes[i]+50)), 1+r.Intn(1<<r.Intn(18))
		got, want := make([]byte, length), make([]byte, length)
		n, err := cached[i].ReadAt(got, off)
		wantN, wantErr := plain[i].ReadAt(want, off)
		if n != wantN || !errors.Is(err, wantErr) || !bytes.Equal(got, want) {
			t.Fatalf("file %d, %d bytes at %d: got %d, %v; want %d, %v", i, length, off, n, err, wantN, wantErr)
		}
	}
	if len(cache.blocks) != maxBlocks {
		t.Errorf("the cache holds %d blocks, want its limit", len(cache.blocks))
	}
}

func TestSmallReadsShareOne(t *testing.T) {
	source := &counting{ReaderAt: bytes.NewReader(make([]byte, 2*SmallFile))}
	if _, err := io.CopyBuffer(new(bytes.Buffer), io.NewSectionReader(new(Cache).Over(source, 2*SmallFile), 0, 1000), nil); err != nil {
		t.Fatal(err)
	}
	if source.reads != 1 {
		t.Errorf("got %d reads", source.reads)
	}
}

func TestASmallFileIsReadOnce(t *testing.T) {
	source := &counting{ReaderAt: bytes.NewReader(make([]byte, SmallFile))}
	cached := new(Cache).Over(source, SmallFile)
	for _, length := range []int{4, SmallFile, blockSize} {
		if _, err := cached.ReadAt(make([]byte, length), int64(SmallFile-length)); err != nil {
			t.Fatal(err)
		}
	}
	if source.reads != 1 {
		t.Errorf("got %d reads", source.reads)
	}
}
