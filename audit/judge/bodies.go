package judge

import (
	"bytes"
	"crypto/sha256"
	"errors"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"aksdrift/diffing"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

// maxParsed bounds the documents that one replay keeps parsed. Writers alternate between a few, and move on.
const maxParsed = 64

// bodies loads and parses each distinct body once.
type bodies struct {
	load     func(key [sha256.Size]byte) (*diffing.Body, error)
	parsed   *simplelru.LRU[parsedKey, parsed]
	hasMasks map[[sha256.Size]byte]bool
	awaits   map[exchange][]diffing.Path
	missing  map[[sha256.Size]byte]bool
	err      error // the first failure to load
}

func newBodies(load func(key [sha256.Size]byte) (*diffing.Body, error)) bodies {
	documents, _ := simplelru.NewLRU[parsedKey, parsed](maxParsed, nil) // Only a size below one is an error.
	return bodies{
		load:     load,
		parsed:   documents,
		hasMasks: map[[sha256.Size]byte]bool{},
		awaits:   map[exchange][]diffing.Path{},
		missing:  map[[sha256.Size]byte]bool{},
	}
}

type parsedKey struct {
	body  [sha256.Size]byte
	scope diffing.Path
}

type exchange struct {
	request, response [sha256.Size]byte
	scope             diffing.Path
}

type parsed struct {
	state *diffing.State
	fault string
}

func (b *bodies) fetch(body *diffing.Body) *diffing.Body {
	if body.Data != nil || body.Fault != "" {
		return body
	}
	loaded, err := b.load(body.Key)
	if err != nil || loaded == nil {
		b.err = errors.Join(b.err, err)
		b.missing[body.Key] = true
		return &diffing.Body{Fault: model.ReasonBodyMissing}
	}
	return loaded
}

// view returns a document as read in some way, or else why it cannot be read.
func (b *bodies) view(resource string, scope diffing.Path, body *diffing.Body, view diffing.View) (*diffing.State, string) {
	key := parsedKey{body.Key, scope}
	p, ok := b.parsed.Get(key)
	if !ok {
		body = b.fetch(body)
		if body.Fault != "" {
			p.fault = body.Fault
		} else {
			var err error
			p.state, err = diffing.Parse(resource, body.Data, view)
			if unreadable, ok := errors.AsType[*diffing.UnreadableError](err); ok {
				p.fault = unreadable.Reason
			}
		}
		b.parsed.Add(key, p)
	}
	if p.state == nil {
		return nil, p.fault
	}
	return p.state.As(view), ""
}

func (b *bodies) read(s *step) *diffing.State {
	if s.read.Body == nil {
		return nil
	}
	state, _ := b.view(s.read.Resource, s.scope, s.read.Body, diffing.View{Time: int64(s.time), APIVersion: s.apiVersion})
	return state
}

// response returns the state that a write which did not fail was answered with, or else why there is none.
func (b *bodies) response(w *write) (state *diffing.State, fault string) {
	if !w.puts() || w.failed {
		return nil, ""
	}
	for _, row := range w.responses() {
		view := diffing.View{Time: int64(w.entry.Time), APIVersion: w.entry.APIVersion, Early: row.Status != model.Succeeded}
		state, fault = b.view(w.entry.Resource, diffing.PathOf(w.entry.Resource), row.Response, view)
		if state != nil {
			break
		}
	}
	return state, fault
}

func (b *bodies) request(w *write) *diffing.Request {
	if w == nil || w.request == nil {
		return nil
	}
	return b.fetch(w.request).Request(w.entry.Resource)
}

// awaited returns the paths at which a write's request asks for what its response does not show yet.
func (b *bodies) awaited(w *write, response *diffing.State) []diffing.Path {
	row := w.responses()[0]
	if w.request == nil || row.Status == model.Succeeded && response.Settled(w.scope) {
		return nil
	}
	key := exchange{w.request.Key, row.Response.Key, w.scope}
	paths, ok := b.awaits[key]
	if !ok {
		request := b.request(w)
		paths = lists.Map(response.Check(request).Changes, func(c diffing.Change) diffing.Path { return c.Path })
		paths = append(paths, lists.Map(request.Awaited(response), func(r diffing.Reason) diffing.Path { return r.Path })...)
		b.awaits[key] = paths
	}
	return paths
}

// requestHasMask spares parsing the many requests that hide nothing.
func (b *bodies) requestHasMask(w *write) bool {
	if w.request == nil {
		return false
	}
	masked, ok := b.hasMasks[w.request.Key]
	if !ok {
		masked = bytes.Contains(b.fetch(w.request).Data, []byte("******"))
		b.hasMasks[w.request.Key] = masked
	}
	return masked
}

func (b *bodies) requestIsMissing(w *write) bool {
	return w.request != nil && !b.requestHasMask(w) && b.missing[w.request.Key]
}
