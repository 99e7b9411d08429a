package diffing

// foldHidden handles a value that either side masks or cuts.
func (w *walker) foldHidden(f *field, a, b *node, at place) *node {
	if !b.hidden() {
		w.unknown(a.whyHidden())
		return b
	}
	w.unknown(b.whyHidden())
	if a == nil {
		if reason, _ := w.known.absence(f, at, at.born, ""); reason != "" {
			return b
		}
	}
	if a.hidden() {
		return b
	}
	return w.carryForward(a, Masked, at)
}

// foldVanished handles a known value that is absent or empty in what is seen.
func (w *walker) foldVanished(f *field, a, b *node, at place) *node {
	if w.onlyRecordsShow(f, a, at) && (b == nil || b.kind == kindObject) {
		return a
	}
	shownUnder := w.shownUnder(f, a, at)
	reason, _ := w.seen.absence(f, shownIfPresent(b, at), 0, shownUnder)
	switch {
	case reason == uncovered:
		return a
	case reason == "" && f.late == lateFilled && a.isCarried() && a.note.carried.Reason == Late:
		w.suppress(Late)
		return b
	case reason == "":
		return w.foldOneSided(f, a, b, at)
	case reason == APIVersion && !f.isDefault(a):
		w.unknown(reason)
	case !a.isCarried():
		w.suppress(reason)
	}
	kept := w.carryForward(a, reason, at)
	if kept != a {
		kept.note.carried.Version = shownUnder
	}
	return kept
}

// onlyRecordsShow reports whether documents are being compared at a path that none of them may be able to show.
// Resource Graph reads with the newest API version, whose properties the catalog may not have yet.
func (w *walker) onlyRecordsShow(f *field, n *node, at place) bool {
	appliesRecord := len(w.seen) == 1 && w.seen[0].origin == fromRecord
	return !appliesRecord && at.versions != nil && f.inNoSchema() && n.onlyRecorded()
}

// shownUnder returns the stated API version under which a known value was last seen.
func (w *walker) shownUnder(f *field, a *node, at place) string {
	switch {
	case a.isCarried():
		return a.note.carried.Version
	case f == plainField && !a.onlyRecorded():
		return w.known.latest(at.child).stated // A document has shown it, whatever records have come since.
	}
	return w.history.latest(at.child).stated
}

// foldAppeared handles a seen value that is absent or empty in what is known.
func (w *walker) foldAppeared(f *field, a, b *node, at place) *node {
	if w.onlyRecordsShow(f, b, at) {
		return b
	}
	shownBy := w.seen
	if f == plainField {
		shownBy = shownBy.whole() // A document has shown it, whatever records have come since.
	}
	reason, seen := w.known.absence(f, shownIfPresent(a, at), at.born, shownBy.latest(at.child).stated)
	latest := w.known.latest(at.child)
	switch {
	case a.isCarried() || reason == uncovered:
		// The emptiness itself was seen, by a change record or before a mask.
	case reason == Late || reason == "" && f.late == lateFilled && latest.early:
		w.suppress(Late)
		return b
	case reason == APIVersion && f.isDefault(b):
		w.suppress(reason)
		return b
	case reason == APIVersion:
		w.unknown(reason)
		return b
	case seen < latest.time:
		at.lastSeen = seen
	}
	return w.foldOneSided(f, a, b, at)
}

// shownIfPresent lifts the doubt about API versions from a value that is there, though empty.
func shownIfPresent(n *node, at place) place {
	if !n.absent() {
		at.versions = nil
	}
	return at
}

// foldOneSided handles a value against one that is really absent or empty.
func (w *walker) foldOneSided(f *field, a, b *node, at place) *node {
	full, blank := a, b
	if f.empty(a) {
		full, blank = b, a
	}
	whole := f.presence || f.ordered || f == userField || !blank.absent() && blank.kind != full.kind
	switch {
	case full.kind != kindObject && f.isDefault(full):
		w.suppress(w.defaultReason(at))
	case !full.container() || whole:
		w.change(f, a, b, at)
	default:
		// Each member or item is judged by its own rules.
		kept := w.foldValues(f, orEmpty(a, full.kind), orEmpty(b, full.kind), at)
		if len(kept.kids) > 0 {
			return kept
		}
	}
	return b
}

// defaultReason prefers the API version as the cause in a change record, whose version nobody knows.
func (w *walker) defaultReason(at place) reasonCode {
	info := w.seen.latest(at.child)
	if info.origin == fromRecord && at.versions != nil && !info.versions.within(*at.versions) {
		return APIVersion
	}
	return Default
}

func orEmpty(n *node, k kind) *node {
	if n.absent() {
		return &node{kind: k}
	}
	return n
}
