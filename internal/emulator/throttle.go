package emulator

import (
	"net/http"
	"time"
)

// principalsPerSubscription is how many callers' worth ARM's global buckets hold.
const principalsPerSubscription = 15

// limit describes a token bucket.
type limit struct {
	name  string
	owner string // the id that it is counted per
	size  int
	every time.Duration // between two new tokens
}

// bucket needs only the time at which it is full again.
type bucket struct {
	FullAt time.Time `json:"fullAt"`
}

// spend takes a token and gives how many are left, or else how long until there is one.
func (c *cloud) spend(l limit) (left int, wait time.Duration) {
	key := l.name + " " + keyOf(l.owner)
	owed := max(c.all.Buckets[key].FullAt.Sub(c.now), 0) + l.every
	spare := time.Duration(l.size)*l.every - owed
	if spare < 0 {
		return 0, -spare
	}
	b := bucket{FullAt: c.now.Add(owed)}
	c.all.Buckets[key], c.unsaved.Buckets[key] = b, b
	return int(spare / l.every), 0
}

func (c *call) throttle() *reply {
	if !c.under(shapeSubscription) {
		return nil
	}
	arm := c.armLimit()
	if !c.options.Throttle {
		c.remaining = arm.size - 1
		return nil
	}
	var wait time.Duration
	if c.remaining, wait = c.spend(arm); wait > 0 {
		return c.armThrottled(wait).retryAfter(wait)
	}
	aks, limited := c.aksLimit()
	if !limited {
		return nil
	}
	if _, wait = c.spend(aks); wait > 0 {
		return aksError(http.StatusTooManyRequests, "Throttled",
			"The %s.%s request limit has been exceeded for SubID='%s', please retry again in %d seconds.",
			aks.name, c.method, c.parts[1], wholeSeconds(wait)).retryAfter(wait)
	}
	return nil
}

func (c *call) armThrottled(wait time.Duration) *reply {
	return armError(http.StatusTooManyRequests, "SubscriptionRequestsThrottled",
		"Number of '%s' requests for subscription '%s' exceeded the limit. Please try again after '%d' seconds.",
		c.armLimit().name, nameOf(c.subscriptionID()), wholeSeconds(wait))
}

func (c *call) armLimit() limit {
	switch {
	case c.reads():
		return limit{"reads", c.subscriptionID(), 250, time.Second / 25}
	case c.method == http.MethodDelete:
		return limit{"deletes", c.subscriptionID(), 200, time.Second / 10}
	}
	return limit{"writes", c.subscriptionID(), 200, time.Second / 10}
}

// aksLimit gives AKS's own bucket for the request. Fleet shares only that of status reads.
func (c *call) aksLimit() (limit, bool) {
	switch c.method + " " + c.shape {
	case "PUT " + shapeCluster:
		return limit{"PutManagedClusterHandler", c.path, 20, time.Minute}, true
	case "PUT " + shapePool:
		return limit{"PutAgentPoolHandler", c.path, 20, time.Minute}, true
	case "GET " + shapeCluster:
		return limit{"GetManagedClusterHandler", c.path, 60, time.Second}, true
	case "GET " + shapeStatus, "GET " + shapeResult:
		return limit{"GetOperationStatusHandler", c.subscriptionID(), 200, time.Second / 2}, true
	case "GET " + shapeSubscription + clusters:
		return limit{"ListManagedClustersBySubscriptionHandler", c.subscriptionID(), 500, time.Second}, true
	case "GET " + shapeGroup + clusters:
		return limit{"ListManagedClustersByResourceGroupHandler", c.groupID(), 60, time.Second}, true
	}
	return limit{"DefaultHandler", c.subscriptionID(), 60, time.Second}, c.toAKS() || c.under(shapeRegion)
}

// toAKS tells whether AKS itself serves the request: a grant on a cluster goes elsewhere.
func (c *call) toAKS() bool {
	return c.under(shapeCluster) && !c.under(shapeCluster+"/providers") && !c.under(shapePool+"/providers")
}
