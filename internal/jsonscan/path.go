package jsonscan

import (
	"strconv"
	"strings"
)

// A node stands for the start of a path, up to a dot or its end. Since a name
// may hold dots, it has an edge to every longer start of the same path.
type node struct {
	isTarget bool
	edges    []edge
	value    []byte
	depth    int
}

type edge struct {
	name string
	// index is the name as a place in an array, or negative.
	index int
	to    *node
}

// New returns a scanner that looks for paths such as a.b.0, which name members
// and array elements. A dot may also be part of a member's name. Where a path
// fits several values, the least nested wins, and of those the last.
func New(paths ...string) *Scanner {
	s := &Scanner{}
	if len(paths) > 0 {
		s.root = &node{}
	}
	nodes := map[string]*node{}
	for _, path := range paths {
		steps := strings.Split(path, ".")
		chain := []*node{s.root}
		for end := 1; end <= len(steps); end++ {
			prefix := strings.Join(steps[:end], ".")
			if nodes[prefix] == nil {
				nodes[prefix] = &node{}
				for start, from := range chain {
					from.link(strings.Join(steps[start:end], "."), nodes[prefix])
				}
			}
			chain = append(chain, nodes[prefix])
		}
		nodes[path].isTarget = true
		s.targets = append(s.targets, nodes[path])
	}
	return s
}

// Found returns the JSON text at the i-th path in what Scan last accepted, or nil.
func (s *Scanner) Found(i int) []byte { return s.targets[i].value }

func (n *node) link(name string, to *node) {
	index, err := strconv.Atoi(name)
	if err != nil {
		index = -1
	}
	n.edges = append(n.edges, edge{name, index, to})
}

func (n *node) member(name []byte) *node {
	for i := range n.edges {
		if e := &n.edges[i]; e.name == string(name) {
			return e.to
		}
	}
	return nil
}

func (n *node) element(index int) *node {
	for i := range n.edges {
		if e := &n.edges[i]; e.index == index {
			return e.to
		}
	}
	return nil
}

func (n *node) found(value []byte, depth int) {
	if n.value == nil || depth <= n.depth {
		n.value, n.depth = value, depth
	}
}
