package listener

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, config Config) *Listener {
	config.Address = "127.0.0.1:0"
	l, err := Open(t.Context(), config)
	require.NoError(t, err)
	server := &http.Server{Handler: http.NotFoundHandler()}
	go func() { _ = l.Serve(server) }()
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return l
}

func get(url string, trusted *x509.CertPool) error {
	transport := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: trusted}}
	response, err := (&http.Client{Transport: transport}).Get(url)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestAConnectionPastTheCapIsClosedUntilThereIsRoom(t *testing.T) {
	l := serve(t, Config{MaxConnections: 2})
	var conns [3]net.Conn
	for i := range conns {
		var err error
		conns[i], err = net.Dial("tcp", l.Addr().String())
		require.NoError(t, err)
		defer conns[i].Close()
	}
	_, err := conns[2].Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF)

	require.NoError(t, conns[0].Close())
	require.Eventually(t, func() bool { return get(l.URL(), nil) == nil }, time.Minute, 10*time.Millisecond)
}

// issue writes a new self-signed certificate and its key to one file, and returns who trusts it.
func issue(t *testing.T, path string) *x509.CertPool {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	terms := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	certificate, err := x509.CreateCertificate(rand.Reader, terms, terms, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	require.NoError(t, os.WriteFile(path, text, 0o600))
	trusted := x509.NewCertPool()
	require.True(t, trusted.AppendCertsFromPEM(text))
	return trusted
}

func TestTLSFollowsARenewalAndOutlivesABadOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "site.pem")
	first := issue(t, path)
	l := serve(t, Config{TLSCert: path, TLSKey: path})
	age := func() {
		l.certificate.mu.Lock()
		defer l.certificate.mu.Unlock()
		l.certificate.read = time.Time{}
	}
	require.NoError(t, get(l.URL(), first))

	require.NoError(t, os.WriteFile(path, []byte("half written"), 0o600))
	age()
	require.NoError(t, get(l.URL(), first))

	second := issue(t, path)
	age()
	require.NoError(t, get(l.URL(), second))
	require.Error(t, get(l.URL(), first))
}

func TestTheCapFollowsTheMemoryLimitAndTLS(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(100 * 160 << 10))
	path := filepath.Join(t.TempDir(), "site.pem")
	issue(t, path)
	require.EqualValues(t, 100, serve(t, Config{}).limit)
	require.EqualValues(t, 50, serve(t, Config{TLSCert: path, TLSKey: path}).limit)
}
