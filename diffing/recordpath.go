package diffing

import (
	"strconv"
	"strings"
)

type recordStep struct {
	name      string
	bracketed bool
	index     int // noIndex unless the step is a bare number in brackets
}

const noIndex = -1

// recordSteps splits a record's path. Keys of maps are not quoted there and may hold dots, so the fields guide it.
func recordSteps(f *field, path string) []recordStep {
	var steps []recordStep
	for path != "" && len(steps) < maxDepth {
		step := recordStep{index: noIndex}
		path = strings.TrimPrefix(path, ".")
		switch {
		case strings.HasPrefix(path, `["`), strings.HasPrefix(path, `['`):
			step.name, path, _ = strings.Cut(path[2:], path[1:2]+"]")
			step.bracketed = true
		case strings.HasPrefix(path, "["):
			step.name, path, _ = strings.Cut(path[1:], "]")
			step.bracketed = true
			if index, err := strconv.Atoi(step.name); err == nil && index >= 0 {
				step.index = index
			}
		default:
			end := f.keyLength(path)
			step.name, path = path[:end], path[end:]
		}
		steps = append(steps, step)
		f = f.under(nil, step.name)
	}
	return steps
}

// keyLength returns how much of a record's path is the name of a member of f.
func (f *field) keyLength(path string) int {
	switch {
	case f.userData != 0 && f.others != nil, f.userData == caselessKeys, f.others != nil && f.others.shape == kindString:
		return len(path)
	case f.others != nil && f.others.presence:
		if dot := strings.LastIndexByte(path, '.'); dot > 0 && f.others.named(path[dot+1:]) != nil {
			return dot
		}
		return len(path)
	}
	if end := strings.IndexAny(path, ".["); end >= 0 {
		return end
	}
	return len(path)
}

// Named returns a path with each bare index replaced by the key of the item that is there now, or "" if there is none.
func (s *State) Named(path Path) Path {
	var named Path
	for _, step := range path.Steps() {
		parent := s.Get(named)
		if parent.IsZero() || parent.node.kind != kindArray {
			named = named.Member(step)
			continue
		}
		if i, err := strconv.Atoi(step); err == nil {
			if i < 0 || i >= parent.Len() {
				return ""
			}
			step = parent.rules().label(&parent.node.kids[i], i)
		}
		named = named.Item(step)
	}
	return named
}

// MayMoveByItself reports whether a path moves without any write in some items of its list, as a pool's count does.
func (s *State) MayMoveByItself(path Path) bool { return s.kind.root.find(path).selfMoving != "" }
