package output

import (
	"maps"
	"slices"
)

// expectsFlattening reports whether a query, which gave result on tree, finds
// more on the tree as az prints it. Such a query fails silently, with null.
func (q *query) expectsFlattening(tree, result any) bool {
	if !hasGap(result) {
		return false
	}
	tree, err := copyTree(tree)
	if err != nil {
		return false
	}
	for _, row := range rowsOf(tree) {
		if object, isObject := row.(map[string]any); isObject {
			properties, _ := object["properties"].(map[string]any)
			maps.Copy(object, properties)
		}
	}
	flattened, err := q.search(tree)
	return err == nil && fills(result, flattened)
}

// hasGap reports whether a tree is, or holds, a null or an empty list.
func hasGap(tree any) bool {
	switch tree := tree.(type) {
	case []any:
		return len(tree) == 0 || slices.ContainsFunc(tree, hasGap)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(tree)), hasGap)
	}
	return tree == nil
}

// fills reports whether other has a value where tree has a gap.
func fills(tree, other any) bool {
	switch tree := tree.(type) {
	case nil:
		return other != nil
	case []any:
		list, _ := other.([]any)
		for i, item := range tree[:min(len(tree), len(list))] {
			if fills(item, list[i]) {
				return true
			}
		}
		return len(tree) == 0 && len(list) > 0
	case map[string]any:
		for key, member := range tree {
			if fills(member, lookup(other, key)) {
				return true
			}
		}
	}
	return false
}
