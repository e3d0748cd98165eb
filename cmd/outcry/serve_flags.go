package main

import (
	"cmp"
	"strings"
	"time"

	"outcry/api"
	"outcry/api/watch"
	"outcry/api/web"
	"outcry/cmd/outcry/node"
	"outcry/internal/auth"
	"outcry/internal/platform/listener"
)

// edgeFlags say how a server meets the network.
type edgeFlags struct {
	Listen          string        `group:"Network" help:"The address to serve on." default:"127.0.0.1:8080"`
	TLSCert         string        `group:"Network" name:"tls-cert" help:"A PEM certificate chain, to serve HTTPS. A renewed file is picked up." placeholder:"FILE"`
	TLSKey          string        `group:"Network" name:"tls-key" help:"Its PEM private key." placeholder:"FILE"`
	TrustedProxies  []string      `group:"Network" help:"Addresses or ranges whose X-Forwarded-For is believed, besides loopback." placeholder:"CIDR"`
	AllowedOrigins  []string      `group:"Network" help:"Sites whose pages may call the API." placeholder:"ORIGIN"`
	MaxConnections  uint32        `group:"Limits" help:"Open connections, watchers included. By default, what memory and open files allow." placeholder:"N"`
	MaxWatchers     uint32        `group:"Limits" help:"Open WebSockets and event streams." default:"100000"`
	AddressWatchers uint32        `group:"Limits" help:"Those that one address may hold." default:"2000"`
	RequestTimeout  time.Duration `group:"Limits" help:"How long a request may take to arrive." default:"30s"`
	BidderRate      uint32        `group:"Limits" help:"Writes a second for one bidder's token, in place of 20." placeholder:"N"`
	AnonymousRate   uint32        `group:"Limits" help:"Requests a second for one address with no credential, in place of 2000." placeholder:"N"`
}

func (f *edgeFlags) listener() listener.Config {
	return listener.Config{
		Address: f.Listen, TLSCert: f.TLSCert, TLSKey: f.TLSKey, MaxConnections: int(f.MaxConnections),
	}
}

func (f *edgeFlags) edge() api.Edge {
	return api.Edge{
		AllowedOrigins: f.AllowedOrigins, TrustedProxies: f.TrustedProxies, RequestTimeout: f.RequestTimeout,
		BidderWrites: rateOf(f.BidderRate), Anonymous: rateOf(f.AnonymousRate),
	}
}

func (f *edgeFlags) watchers() watch.Limits {
	return watch.Limits{Watchers: int(f.MaxWatchers), PerAddress: int(f.AddressWatchers)}
}

// rateOf allows ten seconds' worth at once. Of 0 it is the zero Rate, which means the default.
func rateOf(perSecond uint32) auth.Rate {
	return auth.Rate{PerSecond: float64(perSecond), Burst: 10 * int(perSecond)}
}

// issuerFlags name the host's own bidder tokens.
type issuerFlags struct {
	JWKSURL       string `group:"Access" name:"jwks-url" help:"Where the keys of your own bidder tokens are published." placeholder:"URL"`
	TokenIssuer   string `group:"Access" help:"The iss claim of those tokens." placeholder:"TEXT"`
	TokenAudience string `group:"Access" help:"The aud claim of those tokens." placeholder:"TEXT"`
}

func (f *issuerFlags) issuer() auth.Issuer {
	return auth.Issuer{Name: f.TokenIssuer, Audience: f.TokenAudience, JWKSURL: f.JWKSURL}
}

// nodeFlags are those of serve, but for the database.
type nodeFlags struct {
	edgeFlags     `embed:""`
	Advertise     string        `group:"Network" help:"The URL at which other nodes reach this one. By default, the listen address." placeholder:"URL"`
	MetricsListen string        `group:"Network" help:"A private address for Prometheus metrics and profiles, such as 127.0.0.1:9090." placeholder:"ADDRESS"`
	NATSURL       string        `group:"Network" name:"nats-url" help:"NATS servers to relay events to, for your own consumers and for gateways." placeholder:"URL"`
	DrainDelay    time.Duration `group:"Network" help:"How long to serve on after /readyz turns 503, when stopping." default:"0s"`
	APIKey        string        `group:"Access" help:"An admin key of 24 characters or more. Without one, the first start makes one." placeholder:"KEY"`
	LoginURL      string        `group:"Access" name:"login-url" help:"Your login page, for a signed-out bidder. It sends them back to return_to with a token." placeholder:"URL"`
	issuerFlags   `embed:""`
	MaxQueue      uint32 `group:"Limits" help:"Commands that may wait for an answer before more get 503." default:"65536"`
	CacheMB       uint32 `group:"Limits" name:"cache-mb" help:"Megabytes of auctions kept in memory for deciding, and again for reading. By default, an eleventh of the memory limit, up to 128."`
	PoolSize      uint16 `group:"Limits" help:"Twice this many database connections are divided among the classes of work." default:"8"`

	SiteName    string `group:"Pages" help:"What the pages call your site, in place of Outcry." placeholder:"TEXT"`
	SiteLogo    string `group:"Pages" help:"An image of up to 1 MB, for their masthead and icon." placeholder:"FILE"`
	AccentColor string `group:"Pages" help:"The colour of their links and buttons." placeholder:"#RRGGBB"`

	WebhookAllow   []string      `group:"Webhooks" help:"Private addresses, ranges or host names that webhooks may call." placeholder:"HOST"`
	WebhookTimeout time.Duration `group:"Webhooks" help:"How long an endpoint has to answer." default:"15s"`
}

// Validate is called by kong.
func (f *nodeFlags) Validate() error {
	return cmp.Or(checkServerURL("--advertise", f.Advertise), checkServerURL("--login-url", f.LoginURL))
}

func (f *nodeFlags) nodeConfig() node.Config {
	return node.Config{
		Listen: f.listener(), Edge: f.edge(), Advertise: strings.TrimRight(f.Advertise, "/"),
		MetricsListen: f.MetricsListen, DrainDelay: f.DrainDelay, Watchers: f.watchers(), NATSURL: f.NATSURL,
		Auth:     auth.Config{APIKey: f.APIKey, Host: f.issuer()},
		MaxQueue: int(f.MaxQueue), CacheBytes: int(f.CacheMB) << 20, PoolSize: int32(f.PoolSize),
		WebhookAllow: f.WebhookAllow, WebhookTimeout: f.WebhookTimeout,
		Web: web.Options{
			LoginURL: f.LoginURL, Look: web.Look{Name: f.SiteName, Logo: f.SiteLogo, Accent: f.AccentColor},
		},
		Version: buildVersion(),
	}
}
