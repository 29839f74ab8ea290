//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// user runs real processes that share one emulator.
type user struct {
	t   *testing.T
	dir string
}

func newUser(t *testing.T) user {
	t.Parallel()
	u := user{t, t.TempDir()}
	u.run("group create -n studio -l westus2")
	return u
}

func (u user) command(line string, variables ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "aksrest", strings.Fields(line)...)
	cmd.Dir, cmd.Env = u.dir, append(environment(u.dir), variables...)
	return cmd
}

// run gives the stdout of a command that must succeed.
func (u user) run(line string, variables ...string) string {
	u.t.Helper()
	var stderr strings.Builder
	cmd := u.command(line, variables...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("aksrest %s: %v\n%s", line, err, &stderr)
	}
	return string(stdout)
}

// start gives a running command's stderr, once that has shown a text.
func (u user) start(cmd *exec.Cmd, text string) io.Reader {
	u.t.Helper()
	pipe, err := cmd.StderrPipe()
	u.must(err)
	u.must(cmd.Start())
	stderr := bufio.NewReader(pipe)
	for line := ""; !strings.Contains(line, text); {
		line, err = stderr.ReadString('\n')
		u.must(err)
	}
	return stderr
}

// end signals a running command, and gives its exit code and the rest of its stderr.
func (u user) end(cmd *exec.Cmd, stderr io.Reader, signal os.Signal) (int, string) {
	u.t.Helper()
	u.must(cmd.Process.Signal(signal))
	rest, err := io.ReadAll(stderr)
	u.must(err)
	return exitCode(cmd.Wait()), string(rest)
}

func (u user) must(err error) {
	u.t.Helper()
	if err != nil {
		u.t.Fatal(err)
	}
}

// reported gives the exit code in run.json, and the outcome of its first operation.
func (u user) reported() (exit int, outcome string) {
	u.t.Helper()
	data, err := os.ReadFile(filepath.Join(u.dir, "run.json"))
	u.must(err)
	var report struct {
		ExitCode  int
		Resources []struct{ Operations []struct{ Outcome string } }
	}
	u.must(json.Unmarshal(data, &report))
	return report.ExitCode, report.Resources[0].Operations[0].Outcome
}

const create = "cluster create -g studio -n west --report run.json"

// accepted is in --debug's trace once Azure has taken a create.
const accepted = "< 201"

func TestSignalSaysWhatStillRunsAndLeavesAReport(t *testing.T) {
	for signal, want := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		t.Run(signal.String(), func(t *testing.T) {
			u := newUser(t)
			cmd := u.command(create+" --debug", "AKSREST_EMULATOR_FAULT=hang")
			exit, stderr := u.end(cmd, u.start(cmd, accepted), signal)
			if exit != want || !strings.Contains(stderr, "still running") || !strings.Contains(stderr, "run the same command again") {
				t.Errorf("exit %d, want %d and a way to go on:\n%s", exit, want, stderr)
			}
			if exit, outcome := u.reported(); exit != want || outcome != "Running" {
				t.Errorf("the report has exit %d and outcome %s", exit, outcome)
			}
		})
	}
}

func TestRerunAfterKillFinishesWithoutAWrite(t *testing.T) {
	u := newUser(t)
	cmd := u.command(create+" --debug", "AKSREST_EMULATOR_DURATION=1s")
	u.end(cmd, u.start(cmd, accepted), syscall.SIGKILL)
	state := u.run(create+" --query properties.provisioningState -o tsv", "AKSREST_EMULATOR_FAULT=quota") // any PUT would fail
	if state != "Succeeded\n" {
		t.Errorf("the cluster is %q", state)
	}
}

func TestInterruptEndsAReadOfStdin(t *testing.T) {
	u := newUser(t)
	cmd := u.command(create + " --patch - --dry-run")
	stdin, err := cmd.StdinPipe()
	u.must(err)
	defer stdin.Close()
	if exit, stderr := u.end(cmd, u.start(cmd, "no report is written"), syscall.SIGINT); exit != 130 {
		t.Errorf("exit %d:\n%s", exit, stderr)
	}
}

func TestClosedPipesNeitherEndARunNorChangeItsExitCode(t *testing.T) {
	u := newUser(t)
	reader, writer, err := os.Pipe()
	u.must(err)
	u.must(reader.Close())
	defer writer.Close()
	u.must(os.WriteFile(filepath.Join(u.dir, "spec.yaml"), []byte("{version: 1, resource-group: studio, location: westus2, clusters: [{name: east}]}"), 0o600))
	for line, want := range map[string]int{create: 0, "plan -f spec.yaml --exit-code": 6} {
		cmd := u.command(line)
		cmd.Stdout, cmd.Stderr = writer, writer
		if exit := exitCode(cmd.Run()); exit != want {
			t.Errorf("%s exited %d, want %d", line, exit, want)
		}
	}
	if _, outcome := u.reported(); outcome != "Succeeded" {
		t.Errorf("the report has outcome %s", outcome)
	}
}

func TestServerSharesItsStateAndEndsCleanly(t *testing.T) {
	u := newUser(t)
	server := u.command("emulator serve")
	stdout, err := server.StdoutPipe()
	u.must(err)
	stderr := u.start(server, "serving the emulator")
	address, err := bufio.NewReader(stdout).ReadString('\n')
	u.must(err)
	u.run("cluster create -g studio -n west --emulator false --subscription 00000000-0000-0000-0000-000000000000 --endpoint " + address)
	if names := u.run("cluster list --query [].name -o tsv"); names != "west\n" {
		t.Errorf("--emulator lists %q", names)
	}
	if exit, rest := u.end(server, stderr, syscall.SIGTERM); exit != 0 || rest != "" {
		t.Errorf("exit %d:\n%s", exit, rest)
	}
}
