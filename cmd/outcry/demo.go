package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"

	"outcry/api/client"
	"outcry/api/web"
	"outcry/cmd/outcry/demo"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
)

// demoCommand has no flag that could name a database or an address beyond loopback, since its pages
// give its key away.
type demoCommand struct {
	Port        uint16 `help:"The loopback port to serve on. By default, a free one." placeholder:"N"`
	PostgresBin string `help:"The directory of PostgreSQL's programs, if they are not found." placeholder:"DIR"`
}

func (*demoCommand) Help() string {
	return `Opens a sale whose simulated bidders snipe, set maxima and fail to pay,
and prints links to bid and to the console. Everything is deleted on exit.`
}

func (c *demoCommand) Run(ctx context.Context) error {
	key := "demo-" + rand.Text()
	return onThrowaway(ctx, node.Config{
		Listen: listener.Config{Address: fmt.Sprint("127.0.0.1:", c.Port)}, Auth: auth.Config{APIKey: key},
		Web: web.Options{Demo: &web.Demo{Key: key, Pictures: demo.Pictures}}, Version: buildVersion(),
	}, c.PostgresBin, runDemo)
}

func runDemo(ctx context.Context, config node.Config) (err error) {
	n, err := node.Start(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, n.Stop()) }()

	room := demo.NewRoom(client.Client{URL: n.URL, Key: config.Auth.APIKey}, n.URL+web.PicturesPath, n.Clock)
	firstLot, err := room.OpenSale(ctx)
	if err != nil {
		return err
	}
	token, _, err := n.Auth.Signer.Mint(demo.Guest, demo.GuestStay)
	if err != nil {
		return err
	}
	fmt.Printf(demoWelcome, n.URL, firstLot, token, config.Auth.APIKey)
	return room.Run(ctx)
}

const demoWelcome = `
The sale is open, and its first lot closes in a minute. Bid on it:

  %[1]s/auctions/%[2]s?token=%[3]s

A rival will outbid you, and a sniper will extend the close. Bid once more to win, pay, and replay it in the console:

  %[1]s/console#key=%[4]s

Ctrl-C stops the demo and deletes its database.
`
