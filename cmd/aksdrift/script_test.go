package main

import (
	"compress/gzip"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"aksdrift/test/pgtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"aksdrift": main}) }

// Each script runs on both dialects, with an empty store in $AKSDRIFT_DB and another in $OTHER.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	pgtest.Each(t, func(t *testing.T, newStore func() string) {
		testscript.Run(t, testscript.Params{
			Dir: "testdata/script",
			Setup: func(env *testscript.Env) error {
				env.Vars = append(env.Vars, "EXAMPLES="+root+"/examples", "FORMAT1="+root+"/storage/testdata/format1",
					"FORMAT2="+root+"/storage/testdata/format2",
					"AKSDRIFT_DB="+newStore(), "OTHER="+newStore(), "HOME="+env.WorkDir, "COLUMNS=300")
				return nil
			},
			Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "unpack": unpack},
		})
	})
}

// exits runs aksdrift with the arguments after the first, which is the exit status that it must end with.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	err := ts.Exec("aksdrift", args[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = failure.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// unpack writes what a gzip file holds to another file.
func unpack(ts *testscript.TestScript, _ bool, args []string) {
	packed, err := gzip.NewReader(strings.NewReader(ts.ReadFile(args[0])))
	ts.Check(err)
	data, err := io.ReadAll(packed)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), data, 0o600))
}
