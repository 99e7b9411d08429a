package model

import (
	"fmt"
	"math"
	"time"
)

// Time is a moment in microseconds since the Unix epoch, the finest unit that both stores keep.
// It is written as RFC 3339 in UTC.
type Time int64

// TimeOf truncates t to microseconds.
func TimeOf(t time.Time) Time { return Time(t.UnixMicro()) }

// UTC returns t as a time.Time.
func (t Time) UTC() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Add returns t+d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Microseconds()) }

// Sub returns t-u.
func (t Time) Sub(u Time) time.Duration {
	const exact = 1 << 52 // Below this, which is past the year 2100, no difference overflows.
	if uint64(t|u) < exact {
		return time.Duration(t-u) * time.Microsecond
	}
	return t.UTC().Sub(u.UTC())
}

// Midnight returns the start of t's day in UTC.
func (t Time) Midnight() Time { return TimeOf(t.UTC().Truncate(24 * time.Hour)) }

func (t Time) String() string { return t.UTC().Format(time.RFC3339Nano) }

// MarshalText implements encoding.TextMarshaler.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.RFC3339Nano, string(text))
	if err != nil {
		return fmt.Errorf("%q is no RFC 3339 time", text)
	}
	*t = TimeOf(parsed)
	return nil
}

// Beginning and End lie before and after all evidence.
const (
	Beginning Time = math.MinInt64 / 2
	End       Time = math.MaxInt64 / 2
)
