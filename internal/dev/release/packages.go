package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const nfpmVersion = "2.45.2"

//go:embed nfpm.yaml
var nfpmConfig string

// writePackages makes the .deb and the .rpm.
func (b *bundle) writePackages() error {
	nfpm, err := installNFPM()
	if err != nil {
		return err
	}
	output, err := filepath.Abs(outputDir)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "kfeed-package-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := b.unpack(dir); err != nil {
		return err
	}
	for _, format := range []string{"deb", "rpm"} {
		pack := exec.Command(nfpm, "package", "--config", "-", "--packager", format, "--target", filepath.Join(output, b.name()+"."+format))
		pack.Dir = dir
		pack.Stdin = strings.NewReader(nfpmConfig)
		err := run(pack, "ARCH="+b.target.arch, "VERSION="+packageVersion(b.version), fmt.Sprint("SOURCE_DATE_EPOCH=", b.date.Unix()))
		if err != nil {
			return err
		}
	}
	return nil
}

// packageVersion spells a Go version for dpkg and rpm, which reserve the
// hyphen, and sort what follows a tilde before the release itself.
func packageVersion(version string) string {
	return strings.ReplaceAll(strings.Replace(version, "-", "~", 1), "-", ".")
}

func (b *bundle) unpack(dir string) error {
	for _, f := range b.files {
		path := filepath.Join(dir, f.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, f.mode); err != nil {
			return err
		}
	}
	return nil
}

// installNFPM keeps nfpm in the user's cache, and its dependencies out of go.mod.
func installNFPM() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "kfeed-ci", "nfpm-"+nfpmVersion)
	nfpm := filepath.Join(dir, "nfpm")
	if _, err := exec.LookPath(nfpm); err == nil {
		return nfpm, nil
	}
	return nfpm, run(exec.Command("go", "install", "github.com/goreleaser/nfpm/v2/cmd/nfpm@v"+nfpmVersion), "GOBIN="+dir)
}
