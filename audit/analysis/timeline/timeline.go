// Package timeline holds one cluster's entries and signals, and tells the value of any path at any time.
//
// A Timeline never changes, and the slices that it returns must not be altered. A root is the lower-cased ID of a
// top-level resource, and paths begin there, also where a child such as a node pool was written.
package timeline

import (
	"strings"
	"sync"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Input is what is known of one cluster, or of one resource group that is tied to none.
type Input struct {
	// Cluster is the lower-cased ID, and empty for a resource group.
	Cluster string
	// Judged are in time order, with Cluster and Pool filled in. All are there from Complete on;
	// before it, only those that an earlier analysis asked to keep.
	Judged   []model.Entry
	Complete model.Time
	// Signals are in time order, from Complete on. Before it there are only the first and the last on each Kubernetes Service.
	Signals []model.Signal
	// Resources are the latest known states of those that exist.
	Resources []Resource
	// WasFailed has the Failed states that have ended.
	WasFailed []model.FailedState
	// Identities are the lower-cased object and application IDs that are known to be the cluster's own.
	Identities []string
	// Request returns a write's request, or nil. It may be nil itself.
	Request func(model.Entry) *diffing.Request
}

// Resource is the latest known state of a top-level resource.
type Resource struct {
	ID    string
	State *diffing.State
	// Pool is the node pool of a scale set.
	Pool string
}

// Timeline is an Input, indexed.
type Timeline struct {
	Input
	// Entries are the entries, in time order.
	Entries []*Entry

	byID       map[string]*Entry
	byRoot     map[string][]*Entry
	byRootType map[string][]*Entry
	roots      map[string][]string
	// lives holds the creations and deletions of each top-level resource.
	lives map[string][]*Entry
	// power holds the stops and starts of the cluster.
	power []*Entry
	// upgrades holds the actions that upgraded or reimaged each node pool or its nodes.
	upgrades map[string][]*Entry
	states   map[string]*diffing.State
	edits    editIndex
	// scaleSets and pools map each node pool to its scale set, and back.
	scaleSets     map[string]string
	pools         map[string]string
	services      serviceIndex
	gatewayAddOns []string
	// loggedServices holds the first write on each Service in the Kubernetes audit log.
	loggedServices map[string]*model.Signal
	// These are worked out when first needed.
	listeners func() listenerIndex
	births    func() map[string]birth
	flows     func() map[*model.Change][]Flow
}

// New indexes an input, which must not change afterwards.
func New(input Input) *Timeline {
	h := &Timeline{
		Input:      input,
		Entries:    Wrap(input.Judged),
		byID:       make(map[string]*Entry, len(input.Judged)),
		byRoot:     map[string][]*Entry{},
		byRootType: map[string][]*Entry{},
		roots:      map[string][]string{},
		lives:      map[string][]*Entry{},
		upgrades:   map[string][]*Entry{},
		states:     map[string]*diffing.State{},
		edits:      newEditIndex(),
		scaleSets:  map[string]string{},
		pools:      map[string]string{},
	}
	for _, e := range h.Entries {
		h.add(e)
	}
	for _, r := range input.Resources {
		root := arm.Key(r.ID)
		h.states[root] = r.State
		h.addScaleSet(root, r.Pool)
	}
	h.gatewayAddOns = h.findGatewayAddOns()
	h.services = indexServices(h)
	h.loggedServices = indexLoggedServices(input.Signals)
	h.listeners = sync.OnceValue(h.indexListeners)
	h.births = sync.OnceValue(h.indexBirths)
	h.flows = sync.OnceValue(h.indexFlows)
	return h
}

func (h *Timeline) add(e *Entry) {
	if len(h.byRoot[e.Root]) == 0 {
		h.roots[e.RootType] = append(h.roots[e.RootType], e.Root)
		h.addScaleSet(e.Root, e.Pool)
	}
	h.byID[e.ID] = e
	h.byRoot[e.Root] = append(h.byRoot[e.Root], e)
	h.byRootType[e.RootType] = append(h.byRootType[e.RootType], e)
	for _, edit := range e.Edits {
		h.edits.add(edit)
	}
	if e.Pool != "" && e.Does(arm.Upgrades, arm.Reimages) {
		pool := strings.ToLower(e.Pool)
		h.upgrades[pool] = append(h.upgrades[pool], e)
	}
	switch {
	case !e.TopLevel():
	case e.Verdict == model.Created || e.Verdict == model.Deleted:
		h.lives[e.Root] = append(h.lives[e.Root], e)
	case e.Type == arm.TypeCluster && e.Succeeded() && e.Does(arm.Stops, arm.Starts):
		h.power = append(h.power, e)
	}
}

func (h *Timeline) addScaleSet(root, pool string) {
	if pool != "" && arm.Type(root) == arm.TypeScaleSet {
		h.scaleSets[strings.ToLower(pool)] = root
		h.pools[root] = pool
	}
}

// Entry returns the entry of the entry with this ID, or nil.
func (h *Timeline) Entry(id string) *Entry { return h.byID[id] }

// Newest returns the time up to which the timeline goes, or 0.
func (h *Timeline) Newest() model.Time {
	if len(h.Entries) == 0 {
		return 0
	}
	return lists.Last(h.Entries).Time
}

// EntriesOn returns the entries on a top-level resource and all that lies under it.
func (h *Timeline) EntriesOn(root string) []*Entry { return h.byRoot[root] }

// EntriesOfType returns the entries on the top-level resources of one type and all that lies under them.
func (h *Timeline) EntriesOfType(rootType string) []*Entry { return h.byRootType[rootType] }

// Roots returns the top-level resources of one type that have entries.
func (h *Timeline) Roots(rootType string) []string { return h.roots[rootType] }

// State returns the latest known state of a resource, or nil if it is gone or was never seen.
func (h *Timeline) State(root string) *diffing.State { return h.states[root] }

// Existing returns the resources of one type that exist.
func (h *Timeline) Existing(resourceType string) []Resource {
	return lists.Filter(h.Resources, func(r Resource) bool { return arm.Type(r.ID) == resourceType })
}
