//go:build slow

package web_test

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// firefox is a tab of a second engine, driven through WebDriver BiDi.
type firefox struct {
	t      *testing.T
	socket *websocket.Conn
	tab    string
}

// With no proxy and no names, Firefox reaches nothing but the test's own address.
const firefoxPreferences = `user_pref("network.proxy.type", 0); user_pref("network.dns.disabled", true);
user_pref("network.connectivity-service.enabled", false); user_pref("intl.accept_languages", "en-US");`

func startFirefox(t *testing.T) *firefox {
	profile := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(firefoxPreferences), 0o600))
	process := exec.Command("firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0")
	process.Env = append(os.Environ(), "HOME="+profile, "LC_ALL=en_US.UTF-8")
	output, err := process.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start(), "the browser tests need firefox-esr on PATH")
	stop := time.AfterFunc(3*outcrytest.Patience, func() { _ = process.Process.Kill() })
	t.Cleanup(func() { _ = process.Wait(); stop.Stop() })
	var address string
	for lines := bufio.NewScanner(output); address == "" && lines.Scan(); {
		_, address, _ = strings.Cut(lines.Text(), "WebDriver BiDi listening on ")
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	socket, _, err := websocket.Dial(t.Context(), address+"/session", nil)
	require.NoError(t, err)
	f := &firefox{t: t, socket: socket}
	t.Cleanup(func() { f.call("browser.close", object{}); _ = socket.CloseNow() })
	f.call("session.new", object{"capabilities": object{}})
	f.tab = f.must("browsingContext.create", object{"type": "tab"}).Context
	return f
}

type firefoxReply struct {
	Context string
	Result  struct{ Value any }
}

func (f *firefox) call(method string, params object) (reply firefoxReply, failure string) {
	f.t.Helper()
	command := object{"id": 1, "method": method, "params": params}
	require.NoError(f.t, wsjson.Write(context.Background(), f.socket, command))
	var message struct {
		Result  firefoxReply
		Message string
	}
	require.NoError(f.t, wsjson.Read(context.Background(), f.socket, &message))
	return message.Result, message.Message
}

func (f *firefox) must(method string, params object) firefoxReply {
	f.t.Helper()
	reply, failure := f.call(method, params)
	require.Empty(f.t, failure, method)
	return reply
}

// eval gives "" during a navigation.
func (f *firefox) eval(expression string) string {
	reply, _ := f.call("script.evaluate", object{
		"expression": "String(" + expression + ")", "target": object{"context": f.tab}, "awaitPromise": false,
	})
	text, _ := reply.Result.Value.(string)
	return text
}

func (f *firefox) sees(selector, text string) {
	f.t.Helper()
	shown := script(`document.querySelector(%s).innerText.replace(/\s+/g, " ")`, selector)
	outcrytest.Eventually(f.t, selector+" has "+text, func() bool { return strings.Contains(f.eval(shown), text) })
}

func (f *firefox) act(source string, actions ...object) {
	f.t.Helper()
	f.must("input.performActions", object{
		"context": f.tab, "actions": []object{{"type": source, "id": source, "actions": actions}},
	})
}

func (f *firefox) click(selector string, meanwhile ...func()) {
	f.t.Helper()
	var at point
	require.NoError(f.t, json.Unmarshal([]byte(f.eval(centreOf(selector))), &at))
	f.act("pointer", object{"type": "pointerMove", "x": int(at.X), "y": int(at.Y)},
		object{"type": "pointerDown", "button": 0})
	for _, happen := range meanwhile {
		happen()
	}
	f.act("pointer", object{"type": "pointerUp", "button": 0})
}

func TestAnAuctionInFirefox(t *testing.T) {
	t.Parallel()
	s := outcrytest.Start(t)
	id, ann := s.Auction(), startFirefox(t)
	address := s.URL + "/auctions/" + id + "?token=" + s.Bidder("ann").Credential
	ann.must("browsingContext.navigate", object{"context": ann.tab, "url": address, "wait": "complete"})
	ann.click("#next-bid button")
	ann.sees("#standing", "You are leading")
	idle := func() bool { return ann.eval(`document.querySelector("[aria-busy]")`) == "null" }
	outcrytest.Eventually(t, "the page is idle", idle)

	ann.click("#next-bid button", func() {
		s.Bidder("bob").Bid(id, object{"amount": 2000}).Expect(201)
		ann.sees("#standing", "You have been outbid")
	})
	ann.sees("#confirm[open]", "Bid $21.00?")
	ann.click("#confirm [value=no]")
	outcrytest.Eventually(t, "the page is idle", idle)

	ann.click("#own-amount")
	const enter = "\ue007"
	for _, key := range "32,50" + enter {
		ann.act("key", object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	ann.sees("#confirm[open]", "Bid up to $32.50?")
	ann.click("#confirm [value=yes]")
	ann.sees("#standing", "Your maximum is $32.50")
	s.Advance(2 * time.Hour)
	ann.sees("#standing", "You won")
	require.Equal(t, 2, attempts(s, id, "ann"))
	require.NoError(t, s.Stop())
	ann.sees("#connection", "Connection lost")
}
