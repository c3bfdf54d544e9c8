package read

import (
	"archive/zip"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"

	"trueflame/core/read/build"
	"trueflame/internal/platform"
)

func walkZip(o *opener, c content, visit func(member) error) error {
	file, err := o.spill(c)
	if err != nil {
		return err
	}
	archive, err := zip.NewReader(file.ReaderAt, file.Size)
	switch {
	case errors.Is(err, zip.ErrFormat):
		return build.Truncated("the directory that ends a zip archive is missing or not whole")
	case err != nil && !errors.Is(err, zip.ErrInsecurePath): // no path is ever opened
		return broken("zip archive", err)
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(build.ZstdOptions()...))
	// Entries that overlap could make a small archive stand for any amount of data.
	var stored uint64
	for _, entry := range archive.File {
		if !entry.Mode().IsRegular() {
			continue
		}
		if entry.Method == zip.Store {
			stored += min(entry.CompressedSize64, uint64(file.Size))
			if stored > uint64(file.Size) {
				return build.Damaged("the members of its zip archive overlap")
			}
		}
		if err := o.visitZipEntry(&file, entry, visit); err != nil {
			return err
		}
	}
	return nil
}

func (o *opener) visitZipEntry(file *platform.File, entry *zip.File, visit func(member) error) error {
	const encrypted = 1
	if entry.Flags&encrypted != 0 {
		return errors.New("it is a zip archive with a password. Unpack it first")
	}
	offset, err := entry.DataOffset()
	if err != nil {
		return broken("zip archive", err)
	}
	m, err := o.storedMember(file, entry.Name, offset, int64(entry.CompressedSize64))
	if err != nil {
		return err
	}
	if entry.Method == zip.Store {
		return visit(m)
	}
	var stream io.ReadCloser
	if entry.Method == zip.Deflate && m.size >= smallMember {
		stream, err = o.job.Host.Inflate(o.job.Context, platform.Raw, m.section)
		stream = &checked{ReadCloser: stream, want: entry.CRC32}
	} else {
		stream, err = entry.Open()
	}
	if errors.Is(err, zip.ErrAlgorithm) {
		return fmt.Errorf("it is a zip archive that uses compression method %d, which is not supported. Unpack it first", entry.Method)
	} else if err != nil {
		return broken("zip archive", err)
	}
	defer func() { _ = stream.Close() }()
	size := int64(min(entry.UncompressedSize64, build.MaxBytes))
	return visit(member{path: entry.Name, size: size, stream: &meter{opener: o, src: stream, compression: "zip"}})
}

// checked verifies the CRC-32 of a stream at its end.
type checked struct {
	io.ReadCloser
	sum, want uint32
}

func (c *checked) Read(b []byte) (int, error) {
	n, err := c.ReadCloser.Read(b)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, b[:n])
	if errors.Is(err, io.EOF) && c.sum != c.want {
		err = zip.ErrChecksum
	}
	return n, err
}
