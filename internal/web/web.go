// Package web serves the read-only pages. They are the views of package reports, filled by package query, with all
// their filters in the URL.
package web

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"time"

	"aksdrift/audit"
	"aksdrift/internal/query"
	"aksdrift/reports"
	"aksdrift/storage"
)

// Server answers for one store.
type Server struct {
	Reader *query.Reader
	// Zone is that of times, unless a URL names another.
	Zone *time.Location
	// Hosts are the names that the pages answer to, beside localhost and bare addresses.
	Hosts []string
	// Token, if set, must come with each request, as a bearer token or as the password of basic authentication.
	Token string
	Log   *slog.Logger
}

// page fills a view for a request.
type page func(ctx context.Context, r request) (reports.View, error)

type request struct {
	values url.Values
	id     string
	scope  query.Scope
}

// Handler returns the pages behind their guards.
func (s *Server) Handler() http.Handler {
	pages := http.NewServeMux()
	pages.Handle("GET /{$}", s.handle(s.report(func(r reports.Report) reports.View { return reports.Fleet{Report: r} }), "tag", "since", "until", "timezone"))
	pages.Handle("GET /findings", s.handle(s.report(func(r reports.Report) reports.View { return reports.Findings{Report: r} }), "cluster", "tag", "since", "until", "timezone"))
	pages.Handle("GET /report", s.handle(s.report(func(r reports.Report) reports.View { return r }), "cluster", "tag", "since", "until", "timezone"))
	pages.Handle("GET /timeline", s.handle(s.timeline, "cluster", "resource", "verdict", "since", "until", "timezone", "all"))
	pages.Handle("GET /search", s.handle(s.search, "path", "actor", "cluster", "verdict", "since", "until", "timezone"))
	pages.Handle("GET /entries/{id}", s.handle(s.entry))
	pages.HandleFunc("GET /", func(w http.ResponseWriter, _ *http.Request) {
		s.write(w, http.StatusNotFound, reports.Message{Title: "No such page", Text: "The pages are listed above."}, s.Zone, &reports.Site{})
	})
	all := http.NewServeMux()
	all.Handle("/", s.guard(pages))
	// Probes carry no token, and learn nothing.
	all.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	return all
}

func (s *Server) handle(fill page, filters ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		site := &reports.Site{Path: r.URL.Path, Query: r.URL.Query(), Filters: filters}
		view, zone, err := s.answer(r, site.Query, fill)
		status := http.StatusOK
		if usage, ok := errors.AsType[*query.UsageError](err); ok {
			status, view = http.StatusBadRequest, reports.Message{Title: "That cannot be shown", Text: usage.Text}
			if r.PathValue("id") != "" {
				status = http.StatusNotFound
			}
		} else if err != nil {
			s.Log.Error("page failed", "path", r.URL.Path, "error", err)
			status, view = http.StatusInternalServerError, reports.Message{Title: "The store could not be read", Text: "The server's log has the cause."}
		}
		s.write(w, status, view, zone, site)
	})
}

func (s *Server) answer(r *http.Request, values url.Values, fill page) (view reports.View, zone *time.Location, err error) {
	if zone = s.Zone; values.Get("timezone") != "" {
		if zone, err = query.ParseZone(values.Get("timezone")); err != nil {
			return nil, nil, err
		}
	}
	scope := query.Scope{Cluster: values.Get("cluster"), Tags: given(values, "tag")}
	if scope.Period, err = query.ParsePeriod(values.Get("since"), values.Get("until"), s.Reader.Now().In(zone)); err != nil {
		return nil, nil, err
	}
	if values.Get("since") == "" {
		if scope.Period, err = s.lastWeek(r.Context(), scope.Period.To); err != nil {
			return nil, nil, err
		}
	}
	view, err = fill(r.Context(), request{values, r.PathValue("id"), scope})
	return view, zone, err
}

// lastWeek returns the week up to a time or now or, where the store ends before that week, the store's last week.
func (s *Server) lastWeek(ctx context.Context, until audit.Time) (audit.Interval, error) {
	const week = 7 * 24 * time.Hour
	period := audit.Interval{From: min(until, audit.TimeOf(s.Reader.Now())).Add(-week), To: until}
	span, found, err := s.Reader.Store.Span(ctx)
	if found && span.To < period.From && until == storage.End {
		period = audit.Interval{From: max(span.From, span.To.Add(-week)), To: span.To}
	}
	return period, err
}

// given returns a parameter's values but for the empty one that a blank field sends.
func given(values url.Values, name string) []string {
	return slices.DeleteFunc(slices.Clone(values[name]), func(value string) bool { return value == "" })
}

func (s *Server) write(w http.ResponseWriter, status int, view reports.View, zone *time.Location, site *reports.Site) {
	var body bytes.Buffer
	if err := reports.Write(&body, view, reports.Options{Format: reports.HTML, Zone: zone, Site: site}); err != nil {
		s.Log.Error("page could not be drawn", "path", site.Path, "error", err)
		http.Error(w, "The page could not be drawn.", http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // A reader who has gone needs no more.
}

func (s *Server) report(as func(reports.Report) reports.View) page {
	return func(ctx context.Context, r request) (reports.View, error) {
		report, err := s.Reader.Report(ctx, r.scope)
		return as(report), err
	}
}

func (r request) filter() query.Filter {
	return query.Filter{Resource: r.values.Get("resource"), Verdicts: given(r.values, "verdict"), Actor: r.values.Get("actor"), Path: r.values.Get("path")}
}

func (s *Server) timeline(ctx context.Context, r request) (reports.View, error) {
	timeline, err := s.Reader.Timeline(ctx, r.scope, r.filter())
	timeline.Unfolded = r.values.Get("all") != "" || r.values.Get("verdict") != ""
	return timeline, err
}

func (s *Server) search(ctx context.Context, r request) (reports.View, error) {
	if r.values.Get("path") == "" && r.values.Get("actor") == "" {
		return reports.Message{Title: "Search", Text: "Give part of a path, such as nodeLabels or probes, or part of an actor's name or ID."}, nil
	}
	found, err := s.Reader.Timeline(ctx, r.scope, r.filter())
	found.Unfolded, found.Activity = true, nil
	return found, err
}

func (s *Server) entry(ctx context.Context, r request) (reports.View, error) {
	return s.Reader.Explain(ctx, r.id)
}
