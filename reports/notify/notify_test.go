package notify_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"aksdrift/reports/notify"
)

// post sends a digest to a webhook that answers with these statuses in turn, and returns what it received.
func post(t *testing.T, path string, d notify.Digest, statuses ...int) (bodies []string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies = append(bodies, string(body))
		w.Header().Set("Retry-After", "0")
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(statuses[min(len(bodies), len(statuses))-1])
	}))
	defer server.Close()
	if len(statuses) == 0 {
		server.Close()
	}
	webhook, err := notify.New(server.URL + path)
	if err != nil {
		t.Fatal(err)
	}
	err = webhook.Post(t.Context(), d)
	return bodies, err
}

const markup = "<!channel> & [link](https://example.com)"

func TestSlackGetsPlainText(t *testing.T) {
	bodies, err := post(t, "/services/x", notify.Digest{Title: markup, Paragraphs: []string{markup}},
		http.StatusTooManyRequests, http.StatusOK)
	if err != nil || len(bodies) != 2 {
		t.Fatalf("got %d posts and the error %v", len(bodies), err)
	}
	var message struct {
		Text   string
		Blocks []struct{ Text struct{ Type, Text string } }
	}
	const escaped = "&lt;!channel&gt; &amp; [link](https://example.com)"
	if err := json.Unmarshal([]byte(bodies[1]), &message); err != nil || message.Text != escaped ||
		message.Blocks[1].Text.Type != "plain_text" || message.Blocks[1].Text.Text != escaped {
		t.Errorf("got %s", bodies[1])
	}
}

func TestTeamsGetsACardThatFits(t *testing.T) {
	long := slices.Repeat([]string{markup + strings.Repeat("<", 5000)}, 200)
	bodies, err := post(t, "/invoke?sig=x", notify.Digest{Title: "week", Paragraphs: long}, http.StatusAccepted)
	if err != nil {
		t.Fatal(err)
	}
	card := bodies[0]
	if len(card) > 20_000 || !strings.Contains(card, `"AdaptiveCard"`) ||
		strings.Contains(card, `"TextBlock"`) || !strings.Contains(card, "more; `aksdrift report`") {
		t.Errorf("got %d bytes: %.300s", len(card), card)
	}
}

func TestNoErrorHoldsTheURL(t *testing.T) {
	for _, statuses := range [][]int{nil, {http.StatusForbidden}, {http.StatusFound}, {http.StatusTooManyRequests}} {
		if _, err := post(t, "/hunter2?sig=hunter2", notify.Digest{}, statuses...); err == nil ||
			strings.Contains(err.Error(), "hunter2") {
			t.Errorf("answers %v: got %v", statuses, err)
		}
	}
	for _, address := range []string{"hunter2", "http://example.com/hunter2",
		"https://example.com/%hunter2", "https://a.webhook.office.com/hunter2"} {
		if _, err := notify.New(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", address, err)
		}
	}
}
