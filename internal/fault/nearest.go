package fault

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestCompared bounds the quadratic work spent on an absurdly long word.
const longestCompared = 128

// Nearest gives the candidate that word is most like, without regard to case,
// or "" when there are no candidates. Of equally near ones the first wins.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word[:min(len(word), longestCompared)])
	nearest, least := "", 0
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := 3 * levenshtein.ComputeDistance(word, lower)
		// A word that was cut short is likelier than one with as many typos.
		if len(word) >= 4 && strings.Contains(lower, word) {
			distance /= 3
		}
		if nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}
