package storage

import (
	"time"

	"aksdrift/internal/lists"
	"aksdrift/model"
)

// Most resources are read run after run, and show the same. Such a read is stored, and its history is not judged for it.

// lastRead is a history's judge.Judgement.LastRead. The zero value stands for none.
type lastRead struct {
	digest int64
	time   model.Time
}

// longestUnjudged keeps the checkpoints of an idle resource moving, so that its next change has few reads to replay.
const longestUnjudged = 24 * time.Hour

func (l lastRead) repeatedBy(s model.Snapshot, read model.Read) bool {
	return l.digest != 0 && read.Body != nil && s.Time >= l.time && s.Time.Sub(l.time) < longestUnjudged &&
		l.digest == readDigest(s.APIVersion, read)
}

func readDigest(apiVersion string, read model.Read) int64 {
	return model.Digest(apiVersion, read.Resource, string(read.Body.Key[:]))
}

// lastReads returns those of the judged histories that some snapshots show.
func (a *adder) lastReads(snapshots []model.Snapshot) map[int64]lastRead {
	shown := map[int64]bool{}
	for _, s := range snapshots {
		for _, read := range s.Reads {
			shown[a.historyOf(read.Resource)] = true
		}
	}
	found := map[int64]lastRead{}
	if len(shown) == 0 {
		return found
	}
	var id int64
	var last lastRead
	// The revision moves all the same, so that a seal which is being made without the read is not saved.
	a.q.each(`UPDATE histories SET revision = revision + 1
		WHERE last_read <> 0 AND dirty_from IS NULL AND rules = $1 AND last_read_time >= sealed_until
		AND id IN (`+numbers(lists.SortedKeys(shown))+") RETURNING id, last_read, last_read_time",
		list(model.Rules), list(&id, &last.digest, &last.time), func() { found[id] = last })
	return found
}
