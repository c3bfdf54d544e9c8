package read

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"trueflame/core/read/build"
)

// withLargeDictionary makes the first block of an xz stream declare 1 GiB.
func withLargeDictionary(stream []byte) []byte {
	const streamHeaderSize, dictionaryAt, oneGiB = 12, 4, 36
	block := stream[streamHeaderSize:]
	sumAt := 4 * int(block[0])
	block[dictionaryAt] = oneGiB
	binary.LittleEndian.PutUint32(block[sumAt:], crc32.ChecksumIEEE(block[:sumAt]))
	return stream
}

func TestSmallFileNeedsNoLargeWindow(t *testing.T) {
	long := must(os.ReadFile("testdata/window-small.zst"))
	wantLines(t, draw(openProfile(t, long)), "main;work 7")
	wantLines(t, draw(openProfile(t, withLargeDictionary(xzOf(smallProto())))), "main;work 7")
	wantRefusal(t, long[:len(long)-6], "truncated")
	wantRefusal(t, flipped(long, len(long)-1), "damaged")
	wantRefusal(t, slices.Concat(zstdOf([]byte("a;b 1\n")), long), "window of more than 128 MiB")
	wantRefusal(t, slices.Concat(xzOf([]byte("a;b 1\n")), withLargeDictionary(xzOf([]byte("a;c 1\n")))), "dictionary of more than 128 MiB")
}

func TestLargeFileWithALargeWindow(t *testing.T) {
	unpack := func(data []byte) (int64, error) {
		unpacked := must(compressionOf(data).open(nil, content{stream: bytes.NewReader(data)}, data))
		defer func() { _ = unpacked.stream.Close() }()
		return io.Copy(io.Discard, unpacked.stream)
	}
	if size, err := unpack(must(os.ReadFile("testdata/window-near.zst"))); size != 130<<20 || err != nil {
		t.Errorf("references that are all near gave %d bytes and %v", size, err)
	}
	mebibyte := xzOf(make([]byte, 1<<20))
	for advice, data := range map[string][]byte{
		"zstd -dc --long=31": must(os.ReadFile("testdata/window-far.zst")),
		"xz -dc":             slices.Concat(withLargeDictionary(xzOf([]byte("a"))), bytes.Repeat(mebibyte, build.MaxWindow>>20)),
	} {
		if _, err := unpack(data); err == nil || !strings.Contains(err.Error(), "128 MiB, which is the limit. Repack it with `"+advice) {
			t.Errorf("got %v, want the limit and %q", err, advice)
		}
	}
}
