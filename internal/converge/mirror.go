package converge

import (
	"context"
	"strings"
	"sync"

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
	trees   map[string]map[string]body.Object // by id in lower case, then API version; nil is absent
	lists   map[resource.Address][]body.Object
	crowded map[string]int // role assignments by scope
}

func newMirror(client Client) *mirror {
	return &mirror{client: client, trees: map[string]map[string]body.Object{}, lists: map[resource.Address][]body.Object{}}
}

func (m *mirror) cached(address resource.Address) (body.Object, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	tree, found := m.trees[address.Key().Path][address.APIVersion]
	return tree, found
}

func (m *mirror) has(address resource.Address) bool {
	_, found := m.cached(address)
	return found
}

func (m *mirror) store(address resource.Address, tree body.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	path := address.Key().Path
	if m.trees[path] == nil {
		m.trees[path] = map[string]body.Object{}
	}
	m.trees[path][address.APIVersion] = tree
}

// replace records what a write has made, which outdates the readings at other API versions.
func (m *mirror) replace(address resource.Address, tree body.Object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.trees[address.Key().Path] = map[string]body.Object{address.APIVersion: tree}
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
	tree, err := m.client.Get(ctx, address.URL())
	if err != nil && !isNothingThere(err) {
		return nil, err
	}
	m.store(address, tree)
	return tree, nil
}

// isNothingThere also holds for an unregistered provider, which only a write may register.
func isNothingThere(err error) bool {
	failure := arm.AsError(err)
	return failure.IsAbsent() || failure.IsUnregistered()
}

// List is for resource.Azure. A list is read once in a command.
func (m *mirror) List(ctx context.Context, address resource.Address) ([]body.Object, error) {
	items, err, _ := m.flights.Do(address.Key().URL(), func() (any, error) {
		m.mu.Lock()
		items, found := m.lists[address.Key()]
		m.mu.Unlock()
		if found {
			return items, nil
		}
		items, _, err := m.client.List(ctx, address.URL())
		if err != nil && !isNothingThere(err) {
			return items, err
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
	items, pages, err := m.client.List(ctx, list.URL())
	if err != nil && !isNothingThere(err) {
		return nil, 0, err
	}
	byID := make(map[string]body.Object, len(items))
	for _, item := range items {
		byID[strings.ToLower(body.Get[string](item, "id"))] = item
	}
	return byID, pages, nil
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
	items, _, err := m.sweep(ctx, narrowestList(addresses))
	if err != nil {
		return
	}
	for key, address := range addresses {
		m.store(address, items[key.Path])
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
