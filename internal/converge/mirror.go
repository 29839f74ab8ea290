package converge

import (
	"context"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/resource"
)

// bulk is the number of resources in one list from which the list is read in their place.
const bulk = 3

// mirror holds the latest reading of each resource, so that a run reads nothing
// twice without reason. Readings are shared, and never changed.
type mirror struct {
	client  Client
	flights singleflight.Group

	mu      sync.Mutex
	entries map[string]*entry // by id in lower case
	lists   map[resource.Address][]body.Object
	crowded map[string]int // role assignments by scope
}

type entry struct {
	trees map[string]body.Object // by API version; nil is absent
	since time.Time              // when the newest of these readings began
}

func newMirror(client Client) *mirror {
	return &mirror{client: client, entries: map[string]*entry{}, lists: map[resource.Address][]body.Object{}}
}

func (m *mirror) cached(address resource.Address) (tree body.Object, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if known := m.entries[address.Key().Path]; known != nil {
		tree, found = known.trees[address.APIVersion]
	}
	return tree, found
}

func (m *mirror) has(address resource.Address) bool {
	_, found := m.cached(address)
	return found
}

// storeSince keeps a reading that began at start, unless a later one has overtaken it.
func (m *mirror) storeSince(start time.Time, address resource.Address, tree body.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch known := m.entries[address.Key().Path]; {
	case known == nil:
		m.entries[address.Key().Path] = &entry{map[string]body.Object{address.APIVersion: tree}, start}
	case !start.Before(known.since):
		known.trees[address.APIVersion], known.since = tree, start
	}
}

// forget drops the readings that a write has outdated, and those still on their way.
func (m *mirror) forget(address resource.Address) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries[address.Key().Path] = &entry{map[string]body.Object{}, time.Now()}
}

// replace records what a write has made.
func (m *mirror) replace(address resource.Address, tree body.Object) {
	m.forget(address)
	m.storeSince(time.Now(), address, tree)
}

// Read is for resource.Azure.
func (m *mirror) Read(ctx context.Context, address resource.Address) (body.Object, error) {
	tree, err, _ := m.flights.Do(address.Key().URL(), func() (any, error) {
		if tree, found := m.cached(address); found {
			return tree, nil
		}
		return m.refresh(ctx, address)
	})
	return tree.(body.Object), err
}

// refresh reads a resource now.
func (m *mirror) refresh(ctx context.Context, address resource.Address) (body.Object, error) {
	start := time.Now()
	tree, err := m.client.Get(ctx, address.URL())
	if err != nil && !isNothingThere(err) {
		return nil, err
	}
	m.storeSince(start, address, tree)
	return tree, nil
}

// glance is Read for a second opinion: it gives nil unless the resource can be had in one cheap try.
func (m *mirror) glance(ctx context.Context, address resource.Address) (body.Object, error) {
	if tree, found := m.cached(address); found {
		return tree, nil
	}
	start := time.Now()
	answer, err := m.client.Send(ctx, arm.Request{Method: http.MethodGet, URL: address.URL(), Urgency: arm.Routine})
	switch {
	case err == nil && answer.Object() != nil:
		m.storeSince(start, address, answer.Object())
		return answer.Object(), nil
	case isNothingThere(err):
		m.storeSince(start, address, nil)
	}
	return nil, context.Cause(ctx)
}

// isNothingThere also holds for an unregistered provider, which only a write may register.
func isNothingThere(err error) bool {
	failure := arm.AsError(err)
	return failure.IsAbsent() || failure.IsUnregistered()
}

// List is for resource.Azure. A list is read once in a command. It is nil only if it was not there to read.
func (m *mirror) List(ctx context.Context, address resource.Address) ([]body.Object, error) {
	items, err, _ := m.flights.Do(address.Key().URL(), func() (any, error) {
		m.mu.Lock()
		items, found := m.lists[address.Key()]
		m.mu.Unlock()
		if found {
			return items, nil
		}
		items, err := m.client.List(ctx, address.URL())
		if err != nil && !isNothingThere(err) {
			return items, err
		}
		if err == nil && items == nil {
			items = []body.Object{}
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lists[address.Key()] = items
		return items, nil
	})
	return items.([]body.Object), err
}

// sweep reads a list now, and gives its items by id in lower case, and its number of pages.
func (m *mirror) sweep(ctx context.Context, list resource.Address) (map[string]body.Object, int, error) {
	byID := map[string]body.Object{}
	pages, err := m.client.EachItem(arm.Optional(ctx), list.URL(), func(item body.Object) {
		id := strings.ToLower(body.Get[string](item, "id"))
		// Most items are as they were, and a second copy of each would double the memory.
		if known, _ := m.cached(resource.Address{Path: id, APIVersion: list.APIVersion}); known != nil && body.Identical(known, item) {
			item = known
		}
		byID[id] = item
	})
	if err != nil && !m.provesEmpty(ctx, list, err) {
		return nil, 0, err
	}
	return byID, pages, nil
}

// provesEmpty tells a list whose owner is absent from one that is just not served.
func (m *mirror) provesEmpty(ctx context.Context, list resource.Address, err error) bool {
	const ownerDepth = 8 // /subscriptions/S/resourceGroups/G/providers/NAMESPACE/TYPE/NAME
	failure := arm.AsError(err)
	if failure.HasCode("ResourceGroupNotFound") || failure.IsUnregistered() {
		return true
	}
	if list.Path = path.Dir(list.Path); !failure.IsAbsent() || strings.Count(list.Path, "/") != ownerDepth {
		return false
	}
	owner, err := m.Read(ctx, list)
	return err == nil && owner == nil
}

// survey reads in bulk what a graph will ask for. A list that cannot be read
// only leaves its resources to be read one by one.
func (m *mirror) survey(ctx context.Context, graph []*resource.Resource) {
	m.crowded = map[string]int{}
	families := map[resource.Address]map[resource.Address]resource.Address{}
	for _, r := range graph {
		if r.Kind.Name == resource.Grant {
			m.crowded[strings.ToLower(r.ID.Parent)]++
			continue
		}
		addresses := []resource.Address{r.Host()}
		if guard, guarded := r.Guard(); guarded && !r.Goal.Deletes() {
			addresses = append(addresses, guard)
		}
		for _, address := range addresses {
			if family := familyOf(address); !m.has(address) {
				if families[family] == nil {
					families[family] = map[resource.Address]resource.Address{}
				}
				families[family][address.Key()] = address
			}
		}
	}
	var reading sync.WaitGroup
	for _, addresses := range families {
		if len(addresses) >= bulk {
			reading.Go(func() { m.surveyFamily(ctx, addresses) })
		}
	}
	reading.Wait()
}

func (m *mirror) surveyFamily(ctx context.Context, addresses map[resource.Address]resource.Address) {
	const mostDoubted = 32
	start := time.Now()
	items, pages, err := m.sweep(ctx, narrowestList(addresses))
	if err != nil {
		return
	}
	var missing []resource.Address
	for key, address := range addresses {
		if item := items[key.Path]; item != nil {
			m.storeSince(start, address, item)
		} else {
			missing = append(missing, address)
		}
	}
	// A list can lag, or lose an item between pages, so a few that it lacks are left to their own GETs.
	if pages == 0 || len(missing) > mostDoubted {
		for _, address := range missing {
			m.storeSince(start, address, nil)
		}
	}
}

// isCrowded tells whether so many grants share a scope that one list of it serves them better.
func (m *mirror) isCrowded(grant *resource.Resource) bool {
	return m.crowded[strings.ToLower(grant.ID.Parent)] >= bulk
}

// familyOf gives the widest list that holds a resource.
func familyOf(address resource.Address) resource.Address {
	lists := address.Lists()
	return lists[len(lists)-1].Key()
}

// narrowestList gives the smallest list that holds all of one family's addresses.
func narrowestList(addresses map[resource.Address]resource.Address) resource.Address {
	var narrow resource.Address
	for _, address := range addresses {
		lists := address.Lists()
		if narrow.Path != "" && narrow.Key() != lists[0].Key() {
			return lists[len(lists)-1]
		}
		narrow = lists[0]
	}
	return narrow
}
