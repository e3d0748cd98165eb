package main

import (
	"context"
	"fmt"
	"net/url"

	"outcry/api/gateway"
)

type gatewayCommand struct {
	NATSURL       string `name:"nats-url" required:"" help:"The NATS servers that the nodes relay to, with commas between." placeholder:"URL"`
	NodeURL       string `name:"node-url" required:"" help:"Any node, or their load balancer, for snapshots and the key of bidder tokens." placeholder:"URL"`
	edgeFlags     `embed:""`
	MetricsListen string `group:"Network" help:"A private address for Prometheus metrics and profiles, such as 127.0.0.1:9090." placeholder:"ADDRESS"`
	issuerFlags   `embed:""`
}

func (*gatewayCommand) Help() string {
	return `Serves /v1/auctions/{id}/watch and /v1/watch from NATS, with no database.
The nodes must run with --nats-url.`
}

// Validate is called by kong.
func (c *gatewayCommand) Validate() error { return checkServerURL("--node-url", c.NodeURL) }

// checkServerURL lets a flag that was left out pass.
func checkServerURL(flag, value string) error {
	address, err := url.Parse(value)
	if value != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return fmt.Errorf("%s is %q, and must be a URL such as http://10.0.0.1:8080", flag, value)
	}
	return nil
}

func (c *gatewayCommand) Run(ctx context.Context) error {
	tuneRuntime()
	g, err := gateway.Start(ctx, gateway.Config{
		NATSURL: c.NATSURL, NodeURL: c.NodeURL, Listen: c.listener(), MetricsListen: c.MetricsListen,
		Edge: c.edge(), Watchers: c.watchers(), Host: c.issuer(), Version: buildVersion(),
	})
	if err != nil {
		return err
	}
	defer g.Stop()
	fmt.Printf("The gateway is at %s, and takes watchers once it has reached NATS.\n", g.URL)
	select {
	case <-ctx.Done():
		return nil
	case err := <-g.Failed():
		return err
	}
}
