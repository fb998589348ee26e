package cmd

import (
	"runtime/debug"
	"testing"
)

func TestDescribeSource(t *testing.T) {
	git := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"},
			{Key: "vcs.modified", Value: modified},
		}
	}
	for _, c := range []struct {
		version  string
		settings []debug.BuildSetting
		want     string
	}{
		{"v1.2.0", git("false"), "1.2.0 (commit 0123456789ab)"},
		{"v1.2.0+dirty", git("true"), "1.2.0+dirty (commit 0123456789ab, modified)"},
		{"(devel)", git("true"), "devel (commit 0123456789ab, modified)"},
		{"(devel)", nil, "devel (commit unknown)"},
		{"", nil, "devel (commit unknown)"},
	} {
		got := describeSource(&debug.BuildInfo{Main: debug.Module{Version: c.version}, Settings: c.settings})
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
