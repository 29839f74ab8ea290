package emulator

import (
	"net/http"
	"strconv"
	"strings"
)

// checkQuotas counts the region's use as it would be after the write.
func (c *call) checkQuotas(cluster *record, body object, drafts []poolDraft) *reply {
	quotas, region := c.options.Quotas, text(body, "location")
	if quotas == (Quotas{}) {
		return nil
	}
	var used Quotas
	used.add(body, c.poolsAfter(cluster, drafts))
	var before Quotas
	if c.find(cluster.ID) != nil {
		before.add(cluster.body(), c.poolsAfter(cluster, nil))
	}
	own := used
	for _, other := range c.lists[listOf(kindCluster, c.subscriptionID())] {
		if other != cluster && text(literal(other.Envelope), "location") == region {
			used.add(other.body(), c.poolsAfter(other, nil))
		}
	}
	// A write that asks for no more than before passes, even over the limit.
	switch {
	case quotas.Clusters > 0 && used.Clusters > quotas.Clusters && own.Clusters > before.Clusters:
		return aksError(http.StatusBadRequest, "ManagedClusterCountExceedsQuotaLimit", "The subscription's quota of %d clusters in %s is used up.", quotas.Clusters, region)
	case quotas.Hyperscale > 0 && used.Hyperscale > quotas.Hyperscale && own.Hyperscale > before.Hyperscale:
		return aksError(http.StatusBadRequest, "QuotaExceeded", "The subscription's quota of %d hyperscale clusters in %s is used up.", quotas.Hyperscale, region)
	case quotas.VCPUs > 0 && used.VCPUs > quotas.VCPUs && own.VCPUs > before.VCPUs:
		return aksError(http.StatusBadRequest, "ErrCode_InsufficientVCPUQuota", "Insufficient regional vcpu quota left for location %s: the limit is %d and %d are needed.", region, quotas.VCPUs, used.VCPUs)
	}
	return nil
}

func (q *Quotas) add(cluster object, pools []poolDraft) {
	q.Clusters++
	if get(cluster, "properties."+hyperscaleField) != nil {
		q.Hyperscale++
	}
	for _, draft := range pools {
		pool := child(draft.body, "properties")
		q.VCPUs += integer(pool, "count") * vCPUsOf(text(pool, "vmSize"))
		for _, profile := range scaleProfiles(pool) {
			q.VCPUs += max(integer(profile, "count"), integer(profile, "minCount")) * vCPUsOf(text(profile, "size"))
		}
	}
}

// vCPUsOf reads the first number in a size's name, which is right for all but the oldest series.
func vCPUsOf(size string) int {
	for digits := range strings.FieldsFuncSeq(size, func(r rune) bool { return r < '0' || r > '9' }) {
		n, _ := strconv.Atoi(digits)
		return n
	}
	return 0
}
