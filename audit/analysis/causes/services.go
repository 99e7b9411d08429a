package causes

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"aksdrift/audit/analysis/timeline"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// services finds the edits of Kubernetes Services behind the cloud provider's writes. It takes entries in time order.
type services struct {
	h     *timeline.Timeline
	byKey map[string]*service
	// edits are those of all Services.
	edits []*serviceEdit
	// changedAt is when Azure last changed each thing. An edit before that has been carried out.
	changedAt map[thing]model.Time
}

// thing is a path of a resource, all that a Service has in a resource, or with neither the resource.
type thing struct {
	root, path string
	service    *service
}

func newServices(h *timeline.Timeline) *services {
	s := &services{h: h, byKey: map[string]*service{}, changedAt: map[thing]model.Time{}}
	byNamespace := map[string]map[string]*service{}
	namespaceDeletions := map[string]signal{}
	for _, write := range inOrderOfWriting(signalsOf(h, model.CauseKubernetes)) {
		namespace, _, _ := strings.Cut(write.Name, "/")
		if write.Action == model.NamespaceDeleted {
			namespaceDeletions[namespace] = write
			for _, svc := range byNamespace[namespace] {
				svc.record(write)
			}
			delete(byNamespace, namespace)
		}
		if write.Subject() == "" {
			continue
		}
		svc := byNamespace[namespace][write.Name]
		if write.Service != nil {
			svc = s.observe(write)
			if byNamespace[namespace] == nil {
				byNamespace[namespace] = map[string]*service{}
			}
			byNamespace[namespace][write.Name] = svc
			// A Service that the log first shows as it goes may be going with its namespace.
			deletion, deleted := namespaceDeletions[namespace]
			if deleted && write.Service.Deleting && svc.firstSeen == write.Time && write.Time.Sub(deletion.Time) < justBefore {
				svc.record(deletion)
			}
		}
		if svc != nil {
			svc.record(write)
		}
	}
	for _, key := range lists.SortedKeys(s.byKey) {
		s.edits = append(s.edits, s.byKey[key].edits...)
	}
	slices.SortStableFunc(s.edits, func(a, b *serviceEdit) int { return cmp.Compare(a.Time, b.Time) })
	return s
}

// inOrderOfWriting settles the order of writes whose times an export has cut to the same second.
func inOrderOfWriting(writes []signal) []signal {
	version := func(s signal) int64 {
		if s.Service == nil {
			return math.MaxInt64
		}
		return s.Service.Version
	}
	slices.SortStableFunc(writes, func(a, b signal) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(version(a), version(b)))
	})
	return writes
}

// observe returns the Service that a write shows.
func (s *services) observe(write signal) *service {
	key := timeline.KeyOfUID(write.Service.UID)
	svc := s.byKey[key]
	if svc == nil {
		svc = &service{name: write.Name, firstSeen: write.Time}
		if key != "" {
			s.byKey[key] = svc
		}
	}
	return svc
}

// owners returns the Services that a change is about.
func (s *services) owners(edit timeline.Edit) []*service {
	keys := lists.Map(s.h.ServicesOf(edit), func(known timeline.Service) string { return known.Key })
	if edit.Entry.RootType == arm.TypeAddress && edit.Entry.Verdict != model.Created {
		keys = append(keys, lists.Map(s.h.ListenersOn(edit.Entry), func(l *timeline.Listener) string { return l.Key })...)
	}
	owners := lists.Map(lists.Distinct(keys), func(key string) *service { return s.byKey[key] })
	return lists.Filter(owners, func(svc *service) bool { return svc != nil })
}

// changesOf returns what an entry did that a Service's edit may explain.
func (s *services) changesOf(e *timeline.Entry) []timeline.Edit {
	switch {
	case !e.TopLevel() || e.Verdict != model.Created && e.Verdict != model.Deleted:
		nodes := s.h.FollowingNodes(e.Edits)
		return lists.Filter(e.Edits, func(edit timeline.Edit) bool { return !slices.Contains(nodes, edit) })
	case e.RootType == arm.TypeLoadBalancer:
		return s.h.PartsOf(e)
	}
	return []timeline.Edit{{Change: &model.Change{}, Entry: e}}
}

func (s *services) causes(e *timeline.Entry) []model.Cause {
	if len(s.edits) == 0 || !hasParts(e) || e.Kind != model.KindWrite && e.Kind != model.KindObserved {
		return nil
	}
	var touched []thing
	var concerned []*service
	var deciding []*serviceEdit
	fields := map[*serviceEdit][]string{}
	for _, change := range s.changesOf(e) {
		for _, svc := range s.owners(change) {
			touched = append(touched, thing{e.Root, timeline.FoldPath(change.Path), nil}, thing{e.Root, "", svc})
			if !slices.Contains(concerned, svc) {
				concerned = append(concerned, svc)
			}
			edit, decided := s.decidedBy(svc, change)
			if edit != nil && fields[edit] == nil {
				deciding = append(deciding, edit)
			}
			fields[edit] = append(fields[edit], decided...)
		}
	}
	var found []model.Cause
	if s.h.MayBeOwn(e.Actor) {
		for _, edit := range deciding {
			found = append(found, edit.cause(model.ByField, lists.Distinct(fields[edit])))
		}
		found = append(found, s.editsJustBefore(e, concerned)...)
	}
	for _, t := range touched {
		s.changedAt[t] = e.Time
	}
	if e.Kind == model.KindWrite && !e.Failed() {
		s.changedAt[thing{root: e.Root, path: anyWrite}] = e.Time
	}
	return found
}

// anyWrite stands for a path in the thing that is the resource as a whole.
const anyWrite = "*"

// decidedBy returns the last edit of a Service that explains a change, and the fields by which it does.
func (s *services) decidedBy(svc *service, change timeline.Edit) (*serviceEdit, []string) {
	e := change.Entry
	for _, p := range parts {
		m, matches := change.Match(p.Item)
		if !matches || !strings.EqualFold(p.Type, e.RootType) {
			continue
		}
		since := s.changedAt[thing{e.Root, timeline.FoldPath(change.Path), nil}]
		since = max(since, s.changedAt[thing{e.Root, timeline.FoldPath(m.Item()), nil}])
		if e.RootType == arm.TypeSecurityGroup { // its rules change their names
			since = s.changedAt[thing{e.Root, "", svc}]
		}
		edits := before(svc.edits, e, fieldWindow, since)
		if len(edits) == 0 {
			edits = s.leftBehindBy(svc, change)
		}
		for _, edit := range slices.Backward(edits) {
			if decided := p.decides(edit, m); len(decided) > 0 {
				return edit, decided
			}
		}
	}
	return nil, nil
}

// leftBehindBy returns the Service's last edit, if a change sweeps up an address that it gave up just after that edit. The
// cloud provider leaves it in the NSG until it next reconciles any Service, which may be hours later.
func (s *services) leftBehindBy(svc *service, change timeline.Edit) []*serviceEdit {
	last := lists.Last(before(svc.edits, change.Entry, timeline.Day, 0))
	if last == nil || !slices.ContainsFunc(s.h.FlowsOf(change), func(f timeline.Flow) bool {
		l := f.Listener
		return !f.Joins && l != nil && s.byKey[l.Key] == svc &&
			last.Time <= l.Until && l.Until <= min(change.When(), last.Time.Add(fieldWindow))
	}) {
		return nil
	}
	return []*serviceEdit{last}
}

// decides returns the fields by which an edit explains a change of the part, or nil.
func (p part) decides(edit *serviceEdit, m timeline.Match) []string {
	at := portOf(lists.Last(m.Names))
	if m.Whole() || len(p.Settings) == 0 {
		return p.decidesPresence(edit, at, presenceOf(m))
	}
	if edit.creates() || !p.wanted(edit.after, at) {
		return nil
	}
	var decided []string
	for _, s := range p.Settings {
		if slices.ContainsFunc(s.Paths, func(path diffing.Path) bool { return m.Rest.Within(path) }) {
			decided = append(decided, s.decides(edit, at, m.After)...)
		}
	}
	return decided
}

func presenceOf(m timeline.Match) presence {
	switch {
	case m.Path == "" && m.Entry.Verdict == model.Created, m.Whole() && m.Added():
		return added
	case m.Whole() && m.Removed():
		return removed
	}
	return rewritten
}

// editsJustBefore returns the edits that may have set the cloud provider going: those of the Services that a write
// changed, or of any Service where it is not known what the write did.
func (s *services) editsJustBefore(e *timeline.Entry, concerned []*service) []model.Cause {
	if e.Kind != model.KindWrite {
		return nil
	}
	var edits []*serviceEdit
	for _, svc := range concerned {
		edits = append(edits, before(svc.edits, e, justBefore, s.changedAt[thing{e.Root, "", svc}])...)
	}
	if e.RootType != arm.TypeAddress && (e.Verdict == model.Unknown || e.Verdict == model.Failed) {
		edits = before(s.edits, e, justBefore, s.changedAt[thing{root: e.Root, path: anyWrite}])
	}
	const most = 3
	return lists.Map(edits[max(0, len(edits)-most):], func(edit *serviceEdit) model.Cause {
		return edit.cause(model.ByTime, edit.changed())
	})
}

// editedJustBefore reports whether any Service was edited just before a write on something that Services have a part in.
func (s *services) editedJustBefore(e *timeline.Entry) bool {
	return hasParts(e) && len(before(s.edits, e, justBefore, 0)) > 0
}

func hasParts(e *timeline.Entry) bool {
	return slices.ContainsFunc(parts, func(p part) bool { return strings.EqualFold(p.Type, e.RootType) })
}
