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
	// holders are the Services that have had each IP address, in time order.
	holders map[string][]holder
	// edits are those of all Services.
	edits []*serviceEdit
	// changedAt is when Azure last changed each thing. An edit before that has been carried out.
	changedAt map[thing]model.Time
}

// holder is a Service from when it was first seen with an address.
type holder struct {
	service *service
	since   model.Time
}

func (h holder) When() model.Time { return h.since }

// thing is a path of a resource, all that a Service has in a resource, or with neither the resource.
type thing struct {
	root, path string
	service    *service
}

func newServices(h *timeline.Timeline) *services {
	s := &services{h: h, byKey: map[string]*service{}, holders: map[string][]holder{}, changedAt: map[thing]model.Time{}}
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

// observe returns the Service that a write shows, and notes its addresses.
func (s *services) observe(write signal) *service {
	key := timeline.KeyOfUID(write.Service.UID)
	svc := s.byKey[key]
	if svc == nil {
		svc = &service{name: write.Name, firstSeen: write.Time}
		if key != "" {
			s.byKey[key] = svc
		}
	}
	for _, address := range write.Service.Addresses {
		if lists.Last(s.holders[address]).service != svc {
			s.holders[address] = append(s.holders[address], holder{svc, write.Time})
		}
	}
	return svc
}

// owners returns the Services that a change is about. Only an NSG rule can have several.
func (s *services) owners(edit timeline.Edit) []*service {
	if len(s.byKey) == 0 {
		return nil
	}
	root, name := edit.Entry.Root, ""
	switch edit.Entry.RootType {
	case arm.TypeAddress:
		name = arm.Name(root) + "-" + s.h.ServiceAt(root, edit.When()).Key
	case arm.TypeLoadBalancer, arm.TypeSecurityGroup:
		m, matches := edit.Match(timeline.AnyFrontend, timeline.AnyBalancingRule, timeline.AnyProbe, timeline.AnySecurityRule)
		if !matches {
			return nil
		}
		name = m.Names[0]
		if strings.HasPrefix(strings.ToLower(name), "k8s-azure-lb") {
			return s.destinations(m)
		}
	}
	if svc := s.byKey[timeline.ServiceKey(name)]; svc != nil {
		return []*service{svc}
	}
	return nil
}

// destinations returns the Services whose addresses a change of a shared NSG rule is about.
func (s *services) destinations(m timeline.Match) []*service {
	const destination = "properties.destinationAddressPrefix"
	addresses := timeline.LeavesOf(m.Value()).Under(destination)
	switch {
	case m.Touches(destination, destination+"es"):
		addresses = slices.Concat(timeline.LeavesOf(m.Before).Under(""), timeline.LeavesOf(m.After).Under(""))
	case m.Touches("properties.priority"):
		return nil // others' rules move it
	case !m.Whole():
		addresses = s.h.LeavesAt(m.Entry.Root, m.Item(), m.When()).Under(destination)
	}
	var found []*service
	for _, address := range addresses {
		address = strings.TrimSuffix(address, "/32")
		earlier, later := timeline.SplitAt(s.holders[address], m.When())
		svc := lists.Last(earlier).service
		// A new Service is given its address only once its NSG rule is there.
		if len(later) > 0 && !m.Removed() && later[0].since.Sub(m.When()) < justBefore && later[0].service.firstSeen <= m.When() {
			svc = later[0].service
		}
		if svc == nil {
			svc = s.byKey[s.h.ServiceAt(address, m.When()).Key]
		}
		if svc != nil && !slices.Contains(found, svc) {
			found = append(found, svc)
		}
	}
	return found
}

func (s *services) causes(e *timeline.Entry) []model.Cause {
	relevant := slices.ContainsFunc(parts, func(p part) bool { return strings.EqualFold(p.Type, e.RootType) })
	if len(s.edits) == 0 || !relevant || e.Kind != model.KindWrite && e.Kind != model.KindObserved {
		return nil
	}
	changes := e.Edits
	if e.TopLevel() && (e.Verdict == model.Created || e.Verdict == model.Deleted) {
		changes = []timeline.Edit{{Change: &model.Change{}, Entry: e}}
	}
	var touched []thing
	var concerned []*service
	var deciding []*serviceEdit
	fields := map[*serviceEdit][]string{}
	for _, change := range changes {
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
		for _, edit := range slices.Backward(before(svc.edits, e, fieldWindow, since)) {
			if decided := p.decides(edit, m); len(decided) > 0 {
				return edit, decided
			}
		}
	}
	return nil, nil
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
