// Package simulation runs seeded sequences of commands on a fake clock, under
// random faults and kills, and holds the emulator's state against a model.
package simulation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"aksrest/internal/acceptance/rig"
	"aksrest/internal/body"
	"aksrest/internal/emulator"
	"aksrest/internal/fault"
)

const (
	sequences      = 1000
	commandsInEach = 4
	mostRuns       = 25
)

func TestMain(m *testing.M) { rig.Main(m) }

// tally counts what the sequences went through, to show that they were not idle.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts[what]++
}

// To run one sequence again: go test -run 'Sequences/seed/17$' -v
func TestSequencesEndAsAsked(t *testing.T) {
	count, seen := sequences, &tally{counts: map[string]int{}}
	if testing.Short() {
		count /= 10
	}
	t.Run("seed", func(t *testing.T) {
		for seed := range count {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				if err := simulate(t, uint64(seed), seen, nil); err != nil {
					t.Error(err)
				}
			})
		}
	})
	t.Log(seen.counts)
	if seen.counts["sequences"] == count && min(seen.counts["killed"], seen.counts["exit 1"], seen.counts["apply"]) < count/10 {
		t.Error("too little went wrong for this to prove anything")
	}
}

// sequence is one user's run of commands against one emulator.
type sequence struct {
	*rig.Rig
	user
	t       *testing.T
	seen    *tally
	specs   string
	network http.RoundTripper
	history strings.Builder
}

// simulate runs one sequence, and gives the first promise that was broken.
// A saboteur stands between the commands and the emulator.
func simulate(t *testing.T, seed uint64, seen *tally, saboteur func(next http.RoundTripper) transportFunc) (err error) {
	specs := filepath.Join(t.TempDir(), "spec.json")
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := &sequence{t: t, seen: seen, specs: specs, user: user{model{group: true, clusters: map[string]*cluster{}}, random}}
		s.Rig = rig.New(t, emulator.Options{
			Seed: int64(seed), Duration: pick(random, 50*time.Millisecond, 700*time.Millisecond, 2*time.Second),
			Throttle: true, OmitETags: random.IntN(2) == 0, PageSize: pick(random, 1, 100), RetryAfter: pick(random, 0, 0, time.Second),
		})
		s.Must("group create -n studio -l westus2")
		if s.network = s.Transport; saboteur != nil {
			s.network = saboteur(s.network)
		}
		for range commandsInEach {
			if err = s.step(); err != nil {
				err = fmt.Errorf("%w\n%s", err, s.history.String())
				return
			}
		}
		seen.add("sequences")
	})
	return err
}

// The promises.
var (
	errStuck     = errors.New("reruns did not finish the job")
	errFalseZero = errors.New("exit 0 was false")
	errUnnamed   = errors.New("a field that was not named changed")
	errRewrote   = errors.New("one more run wrote")
)

func (s *sequence) step() error {
	s.drift()
	before, asked := s.snapshot(), s.expected()
	next := s.next()
	args := strings.Fields(next.line)
	if next.spec != nil {
		s.must(os.WriteFile(s.specs, next.spec, 0o600))
		args = append(args, "-f", s.specs)
	}
	s.seen.add(args[0])
	faults := weather(s.random)
	fmt.Fprintf(&s.history, "$ %s %s\nfaults: %s\n", next.line, next.spec, faults)
	s.must(s.SetFaults(faults))
	if err := s.rerunUntilZero(args); err != nil {
		return err
	}
	now := s.snapshot()
	if err := errors.Join(s.checkAsAsked(now), checkUnnamed(before, now, asked, s.expected())); err != nil {
		return err
	}
	s.must(s.SetFaults(""))
	s.Transport = s.network
	if again := s.Run(s.t.Context(), args...); again.Exit != 0 || len(again.Writes()) > 0 {
		return fmt.Errorf("%w: %d writes, exit %d\n%s", errRewrote, len(again.Writes()), again.Exit, again.Stderr)
	}
	return nil
}

func (s *sequence) rerunUntilZero(args []string) error {
	for run := range mostRuns {
		outcome, killed := s.runOnce(args, run < 4 && s.random.IntN(3) == 0)
		fmt.Fprintf(&s.history, "%s(exit %d, killed %t)\n", outcome.Stderr, outcome.Exit, killed)
		switch {
		case killed:
			s.seen.add("killed")
		case outcome.Exit == 0:
			return nil
		case outcome.Exit == int(fault.Failed) || outcome.Exit == int(fault.Denied): // a failed operation, quota, a token that stayed stale
			s.seen.add(fmt.Sprint("exit ", outcome.Exit))
		default:
			return fmt.Errorf("%w: exit %d", errStuck, outcome.Exit)
		}
		time.Sleep(pick(s.random, 0, 0, time.Second, time.Minute))
	}
	return errStuck
}

// runOnce may kill the command just before or just after one of its requests
// takes effect. From then on nothing of it reaches the emulator, as after kill -9.
func (s *sequence) runOnce(args []string, kill bool) (_ rig.Outcome, killed bool) {
	ctx, cancel := context.WithCancel(s.t.Context())
	defer cancel()
	var left atomic.Int64
	left.Store(1 + s.random.Int64N(12))
	afterEffect := s.random.IntN(2) == 0
	s.Transport = transportFunc(func(request *http.Request) (*http.Response, error) {
		switch n := left.Add(-1); {
		case !kill || n > 0:
			return s.network.RoundTrip(request)
		case n == 0 && afterEffect:
			if response, err := s.network.RoundTrip(request); err == nil {
				response.Body.Close()
			}
		}
		cancel()
		return nil, context.Canceled
	})
	return s.Run(ctx, args...), ctx.Err() != nil
}

// drift makes the changes that others make between commands: the autoscaler's, a policy's, a newer client's.
func (s *sequence) drift() {
	for _, name := range sortedKeys(s.clusters) {
		s.must(s.Edit(clusterID(name), func(live map[string]any) {
			body.Put(live, "tags.fromPolicy", s.word())
			body.Put(live, "properties.fromTheFuture", s.word())
		}))
		for _, poolName := range sortedKeys(s.clusters[name].pools) {
			s.must(s.Edit(poolID(name, poolName), func(live map[string]any) {
				if body.Put(live, "properties.tags.fromPolicy", s.word()); poolName == autoscaled {
					body.Put(live, "properties.count", 5+s.random.IntN(30))
				}
			}))
		}
	}
}

func (s *sequence) snapshot() snapshot {
	ids, err := s.IDs()
	s.must(err)
	all := snapshot{}
	for _, id := range ids {
		live, err := s.Resource(id)
		s.must(err)
		all[strings.ToLower(id)] = fields{}
		flatten(all[strings.ToLower(id)], "", live)
	}
	return all
}

// checkAsAsked looks at the very moment of exit 0.
func (s *sequence) checkAsAsked(now snapshot) error {
	operations, err := s.Operations()
	s.must(err)
	background := map[string]bool{}
	for _, op := range operations {
		if op.Status == "InProgress" && op.Kind != emulator.ClusterBackground {
			return fmt.Errorf("%w: %s of %s still runs", errFalseZero, op.Kind, op.Resource)
		} else if op.Status == "InProgress" {
			background[strings.ToLower(op.Resource)] = true
		}
	}
	want, pulling := s.expected(), map[string]bool{}
	for id, live := range now {
		if strings.Contains(id, "/roleassignments/") {
			pulling[live["properties.principalId"]] = true
		} else if want[id] == nil {
			return fmt.Errorf("%w: %s exists", errFalseZero, id)
		}
	}
	for id, named := range want {
		cluster, _, _ := strings.Cut(id, "/agentpools/")
		for keys, value := range named {
			// What AKS begins by itself may outlast a command.
			if got := now[id][keys]; got != value && (!background[cluster] || got != "Updating") {
				return fmt.Errorf("%w: %s has %s = %q, want %q", errFalseZero, id, keys, got, value)
			}
		}
	}
	for name, c := range s.clusters {
		if kubelet := now[strings.ToLower(clusterID(name))]["properties.identityProfile.kubeletidentity.objectId"]; pulling[kubelet] != c.pulls {
			return fmt.Errorf("%w: the grant of %s exists: %t", errFalseZero, name, pulling[kubelet])
		}
	}
	return nil
}

// checkUnnamed compares all that the model does not know of, in the resources that stayed.
func checkUnnamed(before, now, askedBefore, askedNow snapshot) error {
	for id, named := range askedNow {
		if askedBefore[id] == nil {
			continue
		}
		both := maps.Clone(before[id])
		maps.Copy(both, now[id])
		for keys := range both {
			_, isNamed := named[keys]
			follows := keys == "properties.powerState.code" || // a pool's, its cluster's
				keys == "properties.nodeImageVersion" && named["properties.orchestratorVersion"] != askedBefore[id]["properties.orchestratorVersion"]
			if !isNamed && !follows && before[id][keys] != now[id][keys] {
				return fmt.Errorf("%w: %s had %s = %q, and has %q", errUnnamed, id, keys, before[id][keys], now[id][keys])
			}
		}
	}
	return nil
}

func (s *sequence) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }
