package emulator

const networkType = "Microsoft.Network/virtualNetworks"

// putNetwork keeps a virtual network as it was sent, so that a rehearsal can make one for its clusters.
func (c *call) putNetwork(network *record) *reply {
	if refusal := c.checkLocation(network); refusal != nil {
		return refusal
	}
	isNew := network == nil
	if isNew {
		network = c.newResource(kindNetwork, networkType)
	}
	body := c.envelope(network, networkType)
	overlay(child(body, "properties"), child(c.body, "properties"))
	c.saveInState(network, body, succeeded, nil)
	return c.show(statusOfPut(isNew), network)
}
