package kubelog

import (
	"bytes"
	"regexp"
	"time"

	"aksdrift/model"
)

// A line of a Kubernetes controller begins like "I0420 16:36:52.392437       1 orchestrator.go:397] ".
const klogLayout = "0102 15:04:05.000000"

var klogPrefix = regexp.MustCompile(`^[IWEF](\d{4} \d\d:\d\d:\d\d\.\d{6}) +\d+ [^ \]]+\] `)

// klogHeader returns the time that a line begins with, or "".
func klogHeader(text []byte) string {
	if match := klogPrefix.FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// klogMessage returns a line without its header.
func klogMessage(text []byte) []byte {
	if header, message, found := bytes.Cut(text, []byte("] ")); found && bytes.Contains(header, []byte(".go:")) {
		text = message
	}
	return bytes.TrimSpace(text)
}

// klogTime prefers a line's own time, since Azure's may be in whole seconds and so lose the order of a decision's lines.
// The line has no year and no zone, so it counts only where it is close to Azure's.
func klogTime(header string, logged model.Time) model.Time {
	const closeEnough = 5 * time.Minute
	own, err := time.Parse(klogLayout, header)
	if err != nil {
		return logged
	}
	for _, near := range []model.Time{logged, logged.Add(-closeEnough)} { // the two differ in year at New Year
		dated := model.TimeOf(own.AddDate(near.UTC().Year(), 0, 0))
		if dated.Sub(logged).Abs() <= closeEnough {
			return dated
		}
	}
	return logged
}

func controllerSignals(text []byte) []model.Signal {
	if !bytes.HasPrefix(bytes.TrimPrefix(klogMessage(text), []byte(`"`)), []byte("Starting service controller")) {
		return nil
	}
	return []model.Signal{{Kind: model.CauseKubernetes, Action: model.ControllerStarted}}
}
