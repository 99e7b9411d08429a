package collect

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"aksdrift/test/pgtest"
	"aksdrift/test/standin"
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "aksdrift-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "aksdrift")
	m.Run()
}

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildvcs=false", "-o", binary, "aksdrift/cmd/aksdrift").CombinedOutput()
})

const writes = 12

// shell runs the built program against a stand-in that has three days of writes, every third of them an edit.
type shell struct {
	*standin.Azure
	t   *testing.T
	env []string
}

func newShell(t *testing.T) *shell {
	s := &shell{Azure: standin.New(t), t: t}
	s.env = append(s.Environment(t), "AKSDRIFT_ARM_ENDPOINT="+s.URL, "AKSDRIFT_LOGS_ENDPOINT="+s.URL, "XDG_DATA_HOME="+t.TempDir())
	if output, err := build(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	s.Edit(func(w *standin.World) {
		w.AddShop()
		for i := range writes {
			state := standin.LoadBalancerState(80 + i/3)
			w.Rows = append(w.Rows, standin.Write(time.Now().Add(time.Duration(i-writes)*5*time.Hour), standin.LoadBalancer, state)...)
			w.Resources[standin.LoadBalancer] = state
		}
	})
	return s
}

// process is one run of the program.
type process struct {
	*exec.Cmd
	stdout, stderr strings.Builder
}

func (s *shell) start(args ...string) *process {
	p := &process{Cmd: exec.CommandContext(s.t.Context(), binary, args...)}
	p.Env, p.Stdout, p.Stderr = s.env, &p.stdout, &p.stderr
	must(s.t, p.Start())
	return p
}

// wait returns the process once it has ended with status, which is -1 for a kill.
func (s *shell) wait(p *process, status int) *process {
	s.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != status {
		s.t.Fatalf("%q ended with %v, want status %d\n%s%s", p.Args[1:], err, status, &p.stdout, &p.stderr)
	}
	return p
}

func (s *shell) run(status int, args ...string) *process {
	s.t.Helper()
	return s.wait(s.start(args...), status)
}

func collectInto(db string) []string {
	return []string{"collect", "--db", db, "--since", "3d", "--subscription", standin.Subscription, "--workspace", standin.Workspace}
}

// written returns the timeline without the entries of snapshots, whose times are those of the runs.
func (s *shell) written(args ...string) []entry {
	var timeline struct{ Entries []entry }
	output := s.run(0, append([]string{"timeline", "--format", "json"}, args...)...).stdout.String()
	must(s.t, json.Unmarshal([]byte(output), &timeline))
	return slices.DeleteFunc(timeline.Entries, func(e entry) bool { return e["kind"] == "observed" })
}

func (s *shell) calmTimeline(db string) []entry {
	s.run(0, collectInto(db)...)
	calm := s.written("--db", db)
	same(s.t, len(calm), writes)
	same(s.t, strings.Count(strings.Join(summarise(calm), "\n"), "changed"), 3)
	return calm
}

// signalAt starts a collection, and signals it at the nth request from now.
func (s *shell) signalAt(n int, signal os.Signal, db string) *process {
	var p *process
	// No request is served until p is known.
	s.Edit(func(w *standin.World) {
		p = s.start(collectInto(db)...)
		w.Fault = func(out http.ResponseWriter, _ standin.Request) bool {
			if n--; n == 0 {
				_ = p.Process.Signal(signal) // wait tells whether it came
			}
			// From then on the run cannot finish by itself.
			return n <= 0 && standin.Refuse(out, http.StatusTooManyRequests, "TooManyRequests")
		}
	})
	return p
}

func (s *shell) calmDown() { s.Edit(func(w *standin.World) { w.Fault = nil }) }

func TestKilledCollectionLosesNothing(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		s := newShell(t)
		calm := s.calmTimeline(newStore())
		for _, request := range []int{1, 6, 11, 16, 21} {
			db := newStore()
			s.wait(s.signalAt(request, syscall.SIGKILL, db), -1)
			s.calmDown()
			s.run(0, collectInto(db)...)
			same(t, s.written("--db", db), calm)
		}
	})
}

func TestTerminatedCollectionStopsCleanly(t *testing.T) {
	s, db := newShell(t), filepath.Join(t.TempDir(), "store.db")
	contains(t, s.wait(s.signalAt(12, syscall.SIGTERM, db), 3).stderr.String(), "stopped by a signal")
	s.calmDown()
	s.calmTimeline(db)
}

func TestTwoCollectorsAtOnce(t *testing.T) {
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		s, db := newShell(t), newStore()
		first, second := s.start(collectInto(db)...), s.start(collectInto(db)...)
		s.wait(first, 0)
		s.wait(second, 0)
		same(t, s.written("--db", db), s.calmTimeline(newStore()))
	})
}

func contains(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func (s *shell) forbid(service standin.Service) {
	s.Edit(func(w *standin.World) {
		w.Fault = func(out http.ResponseWriter, r standin.Request) bool {
			return r.Service == service && standin.Refuse(out, http.StatusForbidden, "AuthorizationFailed")
		}
	})
}

func TestUnattendedRunWithAFailingSource(t *testing.T) {
	s, folder := newShell(t), t.TempDir()
	config, metrics := filepath.Join(folder, "aksdrift.yaml"), filepath.Join(folder, "aksdrift.prom")
	settings := fmt.Sprintf("subscriptions: [%s]\nworkspaces: [%s]\nmetrics-file: %s\n", standin.Subscription, standin.Workspace, metrics)
	must(t, os.WriteFile(config, []byte(settings), 0o600))
	s.forbid(standin.ResourceGraph)

	p := s.run(3, "collect", "--config", config)
	contains(t, p.stdout.String(), `^Read 72 events, 2 snapshots .* 1 of 4 sources failed\.$`)
	contains(t, p.stderr.String(), `"level":"ERROR","msg":"source failed","source":"changes".*the Reader role .* is missing on /subscriptions/`)
	for line := range strings.Lines(p.stderr.String()) {
		same(t, json.Valid([]byte(line)), true)
	}
	text, err := os.ReadFile(metrics)
	must(t, err)
	contains(t, string(text),
		`^aksdrift_source_last_success_timestamp_seconds\{source="workspace",scope="/workspaces/[-\d]+",resource_group=""\} \d{10}$`,
		`^aksdrift_source_last_success_timestamp_seconds\{source="changes",.*\} 0$`,
		`^aksdrift_source_up\{source="changes",.*\} 0$`, `^aksdrift_source_up\{source="snapshots",.*\} 1$`)
	same(t, len(s.written()), writes)

	s.calmDown()
	contains(t, s.run(0, "collect", "--config", config, "--format", "json").stdout.String(), `"source": "changes"`)
}

func TestDoctor(t *testing.T) {
	s := newShell(t)
	contains(t, s.run(0, "doctor").stdout.String(), `^ok +sign-in`, `have bodies for: loadbalancers`, `^warning +database`, `\$ aksdrift collect$`)
	s.run(0, "collect")
	s.forbid(standin.ActivityLog)
	contains(t, s.run(3, "doctor").stdout.String(), `^failed +roles on`, `\$ az role assignment create --role Reader`, `^ok +database`)
}
