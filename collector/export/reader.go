package export

import (
	"bytes"
	"crypto/sha256"
	"regexp"
	"slices"

	"aksdrift/diffing"
	"aksdrift/model"
	"aksdrift/model/masking"
)

// maxWaiting bounds the rows that wait for their bodies. Further ones are stored with the keys that they name.
const maxWaiting = 200_000

// Reader reads the lines of exports, and masks those of formats 1 and 2, which let some secrets through. The zero value is ready.
type Reader struct {
	masker *masking.Masker
	// seen holds the keys that the bodies so far had in the export.
	seen map[[sha256.Size]byte]bool
	// waiting is what cannot be masked until more has been read, as when the parts of an export come in another order.
	waiting model.Batch
}

var olderFormat = regexp.MustCompile(`^\s*\{\s*"aksdrift"\s*:\s*[12]\s*,`)

// Add puts a line's evidence into a batch, or keeps it for AddRest.
func (r *Reader) Add(batch *model.Batch, line []byte) error {
	if !olderFormat.Match(line) {
		return AddLine(batch, line)
	}
	var read model.Batch
	if err := AddLine(&read, line); err != nil {
		return err
	}
	if r.masker == nil {
		r.masker = masking.New()
		r.seen = map[[sha256.Size]byte]bool{}
	}
	for _, body := range read.Bodies {
		r.seen[body.Key] = true
		r.masker.Body(body)
	}
	if r.mustWait(read) {
		appendTo(&r.waiting, read)
	} else {
		r.mask(read)
		appendTo(batch, read)
	}
	return nil
}

// AddRest puts into a batch what has waited for the end of the input, and returns the number of its lines.
func (r *Reader) AddRest(batch *model.Batch) (lines int) {
	rest := r.waiting
	r.waiting = model.Batch{}
	r.mask(rest)
	appendTo(batch, rest)
	return len(rest.Events) + len(rest.Snapshots) + len(rest.Pruned) + len(rest.Notices) + len(rest.Coverage)
}

func (r *Reader) mustWait(read model.Batch) bool {
	// Coverage claims that all else is stored, a notice may quote any of it, and a checkpoint may name rows that follow it.
	namesRows := func(s model.PrunedPast) bool { return bytes.Contains(s.Checkpoint, []byte(`"digest"`)) }
	if len(read.Coverage)+len(read.Notices) > 0 || slices.ContainsFunc(read.Pruned, namesRows) {
		return true
	}
	var bodies []*diffing.Body
	for _, e := range read.Events {
		bodies = append(bodies, e.Request, e.Response)
	}
	for _, snapshot := range read.Snapshots {
		for _, one := range snapshot.Reads {
			bodies = append(bodies, one.Body)
		}
	}
	hasRoom := len(r.waiting.Events)+len(r.waiting.Snapshots) < maxWaiting
	return hasRoom && slices.ContainsFunc(bodies, func(body *diffing.Body) bool { return body != nil && !r.seen[body.Key] })
}

func (r *Reader) mask(batch model.Batch) {
	for i := range batch.Events {
		r.masker.Event(&batch.Events[i])
	}
	for i := range batch.Records {
		r.masker.Record(&batch.Records[i])
	}
	for _, snapshot := range batch.Snapshots {
		for _, read := range snapshot.Reads {
			r.masker.Reference(read.Body)
		}
	}
	for i := range batch.Signals {
		r.masker.Signal(&batch.Signals[i])
	}
	for i := range batch.Pruned {
		r.masker.PrunedPast(&batch.Pruned[i])
	}
	for i := range batch.Notices {
		r.masker.Notice(&batch.Notices[i])
	}
}

// appendTo adds all that formats 1 and 2 can hold.
func appendTo(batch *model.Batch, more model.Batch) {
	batch.Bodies = append(batch.Bodies, more.Bodies...)
	batch.Events = append(batch.Events, more.Events...)
	batch.Records = append(batch.Records, more.Records...)
	batch.Snapshots = append(batch.Snapshots, more.Snapshots...)
	batch.Pruned = append(batch.Pruned, more.Pruned...)
	batch.Coverage = append(batch.Coverage, more.Coverage...)
	batch.Signals = append(batch.Signals, more.Signals...)
	batch.Acknowledgements = append(batch.Acknowledgements, more.Acknowledgements...)
	batch.Notices = append(batch.Notices, more.Notices...)
	batch.FormerIDs = append(batch.FormerIDs, more.FormerIDs...)
}
