//go:build unix

package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
)

const (
	earlierName    = "earlier"
	releasedCommit = "570b66e"
)

// earlier is the same command line, given to the build of --earlier-commit.
func (c contender) earlier() contender {
	current := c.command
	c.name = "earlier " + c.name
	c.command = func(work workload, to destination) ([]string, error) {
		work.kfeed = work.earlierKfeed
		return current(work, to)
	}
	return c
}

func noSlowerThanEarlier(contenders ...contender) []goal {
	var goals []goal
	for _, c := range contenders {
		goals = append(goals, goal{c, speed, c.earlier(), atLeast(1)}, goal{c, cpuTime, c.earlier(), noBound})
	}
	return goals
}

// buildEarlier compiles the commit in a clone, which leaves the checkout as it is.
func (w workload) buildEarlier(ctx context.Context) (string, error) {
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("finding the checkout: %w", err)
	}
	clone := filepath.Join(w.dir, earlierName)
	for _, args := range [][]string{
		{"clone", "--quiet", "--shared", "--no-checkout", filepath.Dir(string(module)), clone},
		{"-C", clone, "checkout", "--quiet", "--detach", w.earlierCommit},
	} {
		if output, err := exec.CommandContext(ctx, "git", args...).CombinedOutput(); err != nil {
			return "", fmt.Errorf("checking out --earlier-commit %s: %w\n%s", w.earlierCommit, err, output)
		}
	}
	return build(ctx, clone, "kfeed", clone)
}
