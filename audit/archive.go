package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
)

// archiveFormat is the version of the JSON lines that a store is exported as.
const archiveFormat = 2

// archiveLine holds one piece of evidence.
type archiveLine struct {
	Format   int           `json:"aksdrift"`
	Body     *archivedBody `json:"body,omitempty"`
	Event    *Event        `json:"event,omitempty"`
	Snapshot *Snapshot     `json:"snapshot,omitempty"`
	Record   *Record       `json:"record,omitempty"`
	Seal     *Seal         `json:"seal,omitempty"`
	Coverage *Coverage     `json:"coverage,omitempty"`

	Signal          *Signal          `json:"signal,omitempty"`
	Acknowledgement *Acknowledgement `json:"acknowledgement,omitempty"`
	Notice          *Notice          `json:"notice,omitempty"`
	FormerID        *FormerID        `json:"formerId,omitempty"`
}

// archivedBody holds its JSON as text, so that no tool which rewrites the line alters the bytes that its key hashes.
type archivedBody struct {
	Key   *diffing.Body `json:"key"`
	Text  string        `json:"text,omitempty"`
	Fault string        `json:"fault,omitempty"`
	Size  int           `json:"size"`
}

// WriteArchive writes the batch as versioned JSON lines. Evidence names its bodies by key; only b.Bodies are written.
func (b *Batch) WriteArchive(w io.Writer) error {
	var lines []archiveLine
	for _, body := range b.Bodies {
		lines = append(lines, archiveLine{Body: &archivedBody{body, string(body.Data), body.Fault, body.Size}})
	}
	for i := range b.Seals {
		lines = append(lines, archiveLine{Seal: &b.Seals[i]})
	}
	for i := range b.Events {
		lines = append(lines, archiveLine{Event: &b.Events[i]})
	}
	for i := range b.Snapshots {
		lines = append(lines, archiveLine{Snapshot: &b.Snapshots[i]})
	}
	for i := range b.Records {
		lines = append(lines, archiveLine{Record: &b.Records[i]})
	}
	for i := range b.Signals {
		lines = append(lines, archiveLine{Signal: &b.Signals[i]})
	}
	for i := range b.Acknowledgements {
		lines = append(lines, archiveLine{Acknowledgement: &b.Acknowledgements[i]})
	}
	for i := range b.Notices {
		lines = append(lines, archiveLine{Notice: &b.Notices[i]})
	}
	for i := range b.FormerIDs {
		lines = append(lines, archiveLine{FormerID: &b.FormerIDs[i]})
	}
	for i := range b.Coverage {
		lines = append(lines, archiveLine{Coverage: &b.Coverage[i]})
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, line := range lines {
		line.Format = archiveFormat
		if err := encoder.Encode(line); err != nil {
			return err
		}
	}
	return nil
}

// readable reports whether the seal's checkpoint, which only its first part has, can be read.
func (s *Seal) readable() bool {
	return s.Part > 0 || json.Unmarshal(s.Checkpoint, new(checkpoint)) == nil
}

// AddArchiveLine adds the evidence in one line that WriteArchive wrote. It masks nothing, unlike collector.Import.
func (b *Batch) AddArchiveLine(text []byte) error {
	var line archiveLine
	err := json.Unmarshal(text, &line)
	switch {
	case line.Format > archiveFormat:
		return fmt.Errorf("the export is of format %d, and this aksdrift reads up to %d: upgrade it", line.Format, archiveFormat)
	case err != nil:
		return err
	case line.Body != nil:
		body := diffing.NewBody([]byte(line.Body.Text), line.Body.Fault, line.Body.Size)
		if line.Body.Key == nil || body.Key != line.Body.Key.Key {
			return errors.New("the exported body does not match its key")
		}
		b.Bodies = append(b.Bodies, body)
	case line.Event != nil && arm.Is(line.Event.Resource):
		b.Events = append(b.Events, *line.Event)
	case line.Snapshot != nil:
		b.Snapshots = append(b.Snapshots, *line.Snapshot)
	case line.Record != nil && arm.Is(line.Record.Resource):
		b.Records = append(b.Records, *line.Record)
	case line.Seal != nil && arm.Is(line.Seal.History) && line.Seal.readable():
		b.Seals = append(b.Seals, *line.Seal)
	case line.Signal != nil && arm.Is(line.Signal.Resource):
		b.Signals = append(b.Signals, *line.Signal)
	case line.Acknowledgement != nil:
		b.Acknowledgements = append(b.Acknowledgements, *line.Acknowledgement)
	case line.Notice != nil:
		b.Notices = append(b.Notices, *line.Notice)
	case line.FormerID != nil:
		b.FormerIDs = append(b.FormerIDs, *line.FormerID)
	case line.Coverage != nil:
		b.Coverage = append(b.Coverage, *line.Coverage)
	default:
		return errors.New("the exported line holds no evidence that can be read")
	}
	return nil
}
