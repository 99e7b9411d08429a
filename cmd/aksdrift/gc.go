package main

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// heapBudget is the memory that may fill before a collection, while what is kept is small beside it.
const heapBudget = 190 << 20

// relaxGC makes collections rarer until its result is called. The user's own GOGC or GOMEMLIMIT is left to rule.
func relaxGC() (restore func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	percent, limit := debug.SetGCPercent(400), debug.SetMemoryLimit(heapBudget)
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		followHeap(stop)
	}()
	return func() {
		close(stop)
		<-stopped
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}
}

// followHeap keeps the limit well above what is live. One resource with very many rows can outgrow the budget, and a
// limit that cannot be met has Go collect without pause.
func followHeap(stop <-chan struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	ticker := time.NewTicker(50 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-stop:
			return
		case <-ticker.C:
			metrics.Read(live)
			debug.SetMemoryLimit(max(heapBudget, int64(live[0].Value.Uint64())*7/4))
		}
	}
}
