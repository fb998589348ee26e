// Package suggest finds the name that a user probably meant to type. It only
// compares text: the caller decides what to say.
package suggest

import (
	"strings"
	"unicode"
)

// maxLength bounds the quadratic comparison. Kafka's longest names have 249
// characters.
const maxLength = 256

// Nearest returns the candidate closest to typed, the earliest of several
// equally close, and false if none is close enough to be a slip. Letter case
// and the choice among '.', '_', '-' and space do not count.
func Nearest(typed string, candidates []string) (string, bool) {
	want := fold(typed)
	if len(want) == 0 || len(want) > maxLength {
		return "", false
	}
	const mostSlips = 3
	// With two slips in a short word, it is as likely another word.
	allowed := min(max(len(want)/4, 1), mostSlips)
	best, bestCost := "", allowed+2
	for _, candidate := range candidates {
		have := fold(candidate)
		cost := bestCost
		if abs(len(have)-len(want)) <= allowed {
			// A name whose every letter changes is another name.
			if slips := distance(want, have); slips <= allowed && slips < max(len(want), len(have)) {
				cost = slips
			}
		}
		if startsWith(have, want) || startsWith(want, have) {
			cost = min(cost, allowed+1)
		}
		if cost < bestCost {
			best, bestCost = candidate, cost
		}
	}
	return best, best != ""
}

// Unabbreviated returns the shortest candidate that starts with typed, and false
// if there is none, or typed is too short to tell.
func Unabbreviated(typed string, candidates []string) (string, bool) {
	const fewestLetters = 3
	start, best := fold(typed), ""
	if len(start) < fewestLetters {
		return "", false
	}
	for _, candidate := range candidates {
		if strings.HasPrefix(string(fold(candidate)), string(start)) && (best == "" || len(candidate) < len(best)) {
			best = candidate
		}
	}
	return best, best != ""
}

func fold(name string) []rune {
	return []rune(strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return '.'
		}
		return unicode.ToLower(r)
	}, name))
}

// startsWith reports whether name is the given words and more.
func startsWith(name, words []rune) bool {
	return strings.HasPrefix(string(name), string(words)+".")
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

func abs(n int) int { return max(n, -n) }
