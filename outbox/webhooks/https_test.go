package webhooks_test

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// A process reads its trusted certificates once, so this takes the real binary.
func TestAWebhookGoesOverHTTPSOnlyToTheHostThatTheCertificateNames(t *testing.T) {
	t.Parallel()
	r := &receiver{t: t, header: http.Header{}}
	r.status.Store(http.StatusOK)
	r.Server = httptest.NewUnstartedServer(r)
	r.Config.ErrorLog = log.New(io.Discard, "", 0)
	r.StartTLS()
	t.Cleanup(r.Close)
	trusted := filepath.Join(t.TempDir(), "roots.pem")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.Certificate().Raw})
	require.NoError(t, os.WriteFile(trusted, certificate, 0o600))

	serve := outcrytest.Command(t, "serve", "--webhook-allow", "127.0.0.1,localhost")
	serve.Env = append(serve.Env, "SSL_CERT_FILE="+trusted)
	s := outcrytest.Launch(t, serve)
	named := s.Post("/v1/webhooks", JSON{"url": r.URL}).Expect(201)
	misnamed := s.Post("/v1/webhooks", JSON{"url": strings.Replace(r.URL, "127.0.0.1", "localhost", 1)}).Expect(201)
	id := s.Auction()
	s.Bidder("ann").Bid(id, JSON{"amount": 1000}).Expect(201)
	s.Bidder("bob").Bid(id, JSON{"amount": 2000}).Expect(201)

	firstCall := func(endpoint outcrytest.Reply) (attempt JSON) {
		outcrytest.Eventually(t, "the endpoint is called", func() bool {
			for _, attempt = range s.Get("/v1/webhooks/" + endpoint.String("id") + "/attempts").Items() {
				return true
			}
			return false
		})
		return attempt
	}
	require.EqualValues(t, http.StatusOK, firstCall(named)["status"])
	require.Contains(t, firstCall(misnamed)["error"], "certificate is valid for")
	r.mu.Lock()
	defer r.mu.Unlock()
	require.Len(t, r.calls, 1)
	require.True(t, r.calls[0].signedWith(named.String("secret")))
}
