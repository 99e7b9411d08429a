package web_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"aksdrift/audit"
	"aksdrift/collector"
	"aksdrift/internal/ledger"
	"aksdrift/internal/query"
	"aksdrift/internal/web"
	"aksdrift/storage"
	"aksdrift/test/scenario"
)

const markup = `<img src=x onerror="document.title='run'">`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newServer serves the examples, and any more evidence.
func newServer(t *testing.T, more audit.Batch) *web.Server {
	store, err := storage.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"), storage.Options{Write: true})
	must(t, err)
	t.Cleanup(func() { must(t, store.Close()) })
	l := ledger.New(store)
	_, err = collector.Import(t.Context(), []string{"../../examples"}, collector.ImportOptions{}, l.Add)
	must(t, err)
	must(t, l.Add(t.Context(), more))
	_, err = l.Judge(t.Context())
	must(t, err)
	now := func() time.Time { return scenario.Start.Add(7 * 24 * time.Hour).UTC() }
	return &web.Server{Reader: &query.Reader{Store: store, Now: now}, Zone: time.UTC, Log: slog.New(slog.DiscardHandler)}
}

// manyEdits are of a second cluster named shop, by a caller and with values that are markup.
func manyEdits() audit.Batch {
	var l scenario.Log
	for i := range 151 {
		state := scenario.Shop{Owner: markup + strings.Repeat("!", i%7)}
		l.Write(time.Duration(i)*time.Hour, scenario.Write{Resource: scenario.Cluster, By: audit.Caller{ID: markup}, Response: state.JSON(scenario.Cluster)})
	}
	return l.Batch
}

func get(s *web.Server, method, address string, header ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
	if len(header) == 2 {
		request.Header.Set(header[0], header[1])
	}
	s.Handler().ServeHTTP(response, request)
	return response
}

func TestGuards(t *testing.T) {
	s := newServer(t, audit.Batch{})
	s.Hosts = []string{"drift.example.com"}
	for _, c := range []struct {
		token, method, address, authorization string
		want                                  int
	}{
		{"", "GET", "http://127.0.0.1:8080/", "", http.StatusOK},
		{"", "GET", "http://[::1]:8080/", "", http.StatusOK},
		{"", "GET", "http://drift.example.com/", "", http.StatusOK},
		{"", "GET", "http://other.example.com/", "", http.StatusForbidden},
		{"", "GET", "http://localhost.example.com/", "", http.StatusForbidden},
		{"", "POST", "http://localhost/", "", http.StatusMethodNotAllowed},
		{"open sesame", "GET", "http://localhost/", "", http.StatusUnauthorized},
		{"open sesame", "GET", "http://localhost/", "Bearer open", http.StatusUnauthorized},
		{"open sesame", "GET", "http://localhost/", "Bearer open sesame", http.StatusOK},
		{"open sesame", "GET", "http://localhost/", "Basic bWU6b3BlbiBzZXNhbWU=", http.StatusOK},
		{"open sesame", "GET", "http://other.example.com/", "Bearer open sesame", http.StatusForbidden},
	} {
		s.Token = c.token
		response := get(s, c.method, c.address, "Authorization", c.authorization)
		if policy := response.Header().Get("Content-Security-Policy"); response.Code != c.want || !strings.HasPrefix(policy, "default-src 'none'") {
			t.Errorf("%+v: got status %d and the policy %q", c, response.Code, policy)
		}
	}
}

func TestAWrongQuestionIsToldWhatThereIs(t *testing.T) {
	s := newServer(t, manyEdits())
	for address, want := range map[string]struct {
		status int
		text   string
	}{
		"/timeline?cluster=shop":                      {http.StatusBadRequest, "names 2 clusters"},
		"/timeline?cluster=books":                     {http.StatusBadRequest, "the store has shop"},
		"/findings?since=soon":                        {http.StatusBadRequest, "is no time"},
		"/?timezone=Mars":                             {http.StatusBadRequest, "is no time zone"},
		"/entries/ffffffffff":                         {http.StatusNotFound, "no entry"},
		"/elsewhere":                                  {http.StatusNotFound, "No such page"},
		"/timeline?since=2020-01-01&until=2020-01-02": {http.StatusOK, "entries run from 2026-03-16"},
		"/timeline?cluster=rg/shop&page=99&verdict=":  {http.StatusOK, "Page 2 of 2"},
	} {
		if response := get(s, "GET", "http://localhost"+address); response.Code != want.status || !strings.Contains(response.Body.String(), want.text) {
			t.Errorf("%s: got status %d, want %d and %q", address, response.Code, want.status, want.text)
		}
	}
}
