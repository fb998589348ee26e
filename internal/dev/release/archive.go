package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
)

func writeArchive(name string, write func(io.Writer) error) error {
	f, err := os.Create(filepath.Join(outputDir, name))
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}

func (b *bundle) writeTarball(w io.Writer) error {
	compressor := gzip.NewWriter(w)
	archive := tar.NewWriter(compressor)
	for _, f := range b.files {
		header := &tar.Header{Name: path.Join(b.name(), f.path), Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: b.date}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), compressor.Close())
}

func (b *bundle) writeZip(w io.Writer) error {
	archive := zip.NewWriter(w)
	for _, f := range b.files {
		header := &zip.FileHeader{Name: path.Join(b.name(), f.path), Method: zip.Deflate, Modified: b.date}
		header.SetMode(f.mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return archive.Close()
}
