package reports

import "slices"

func each[T, U any](values []T, convert func(T) U) []U {
	converted := make([]U, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](values []T, key func(T) string) [][]T {
	positions := map[string]int{}
	var groups [][]T
	for _, value := range values {
		k := key(value)
		if _, ok := positions[k]; !ok {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], value)
	}
	return groups
}

func where[T any](values []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !keep(value) })
}
